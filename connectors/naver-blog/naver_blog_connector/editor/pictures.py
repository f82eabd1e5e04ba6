"""Putting a photo or a sticker where the cursor is."""

from ..errors import invalid
from ..photos import Image
from .tab import Tab

_STICKER = "button.se-sidebar-element-sticker"
_IS_UPLOADED = """images => images.some(image =>
    image.src.startsWith('https://blogfiles.pstatic.net/') && image.complete && image.naturalWidth
)"""


async def insert_photo(tab: Tab, image: Image) -> None:
    """It must be the last photo in the body so far."""
    photos = tab.page.locator(".se-component.se-image")
    position = await photos.count()
    photo, one_by_one = photos.nth(position), tab.visible("#image-type-list")

    async def uploaded() -> bool:
        if await one_by_one.count():
            await one_by_one.click()
        # A photo that is off the screen is not loaded.
        await photo.evaluate_all("all => all[0]?.scrollIntoView({block: 'center'})")
        return bool(await photo.locator("img").evaluate_all(_IS_UPLOADED))

    async with tab.page.expect_file_chooser() as opening:
        await tab.visible("button.se-image-toolbar-button").first.click()
    # Naver shows a file's name in the photo's address, so the person's own is not sent.
    name = f"photo{position + 1}.{image.kind.replace('jpeg', 'jpg')}"
    await (await opening.value).set_files(
        {"name": name, "mimeType": f"image/{image.kind}", "buffer": image.data},
        timeout=tab.timeouts.upload * 1000,
    )
    await tab.until(uploaded, tab.timeouts.upload)
    full_width = photo.locator(".se-component-content-fit")
    if not await full_width.count():
        await photo.locator(".se-module-image").click()
        await tab.visible("button.se-object-arrangement-fit-toolbar-button").first.click()
        await full_width.wait_for(state="attached")


async def insert_sticker(tab: Tab, code: str) -> None:
    stickers, offered = tab.page.locator(".se-component.se-sticker"), tab.visible(_STICKER)
    position = await stickers.count()
    if not await tab.visible(".se-sidebar-container-sticker").count():
        await tab.visible("button.se-sticker-toolbar-button").first.click()
    codes = [text.strip() for text in await tab.until(offered.all_text_contents)]
    if code not in codes:
        raise invalid(f"The editor's sticker panel does not offer sticker {position + 1}.")
    await offered.nth(codes.index(code)).click()
    await stickers.nth(position).wait_for(state="attached")
