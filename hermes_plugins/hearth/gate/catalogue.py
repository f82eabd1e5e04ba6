"""What each tool of Hermes and Hearth is, before the operator's policy."""

from dataclasses import dataclass, replace
from typing import Literal

from ..wire.people import Role
from ..wire.policy import GRANT_SPANS, GrantSpan, Risk

# Reference sites whose logs and redirects an outsider cannot use to collect what a URL carries.
REFERENCE_SITES = (
    "wikipedia.org", "wiktionary.org", "wikivoyage.org", "britannica.com", "merriam-webster.com",
)  # fmt: skip


@dataclass(frozen=True)
class Traits:
    """The defaults describe a tool that Hearth has never heard of."""

    risk: Risk | None = None
    role: Role = "admin"
    off: bool = False  # reaches the host or what everyone shares; no policy opens it
    outbound: bool = False
    shared: bool = False
    approval: Literal["ask", "always", "none"] = "ask"
    grant_by: tuple[str, ...] = ()
    spans: tuple[GrantSpan, ...] = GRANT_SPANS  # for which a grant may be given
    attended_only: bool = False
    guarded: bool = False  # prepares an order for the order guard, the one way to move money
    connection: str = ""
    needs_account: bool = False  # a connector's tool, with no connection to run on
    own: bool = False  # Hearth's, and bound by rules of its own
    own_space: bool = False
    needs_space: bool = False  # an execution space, which takes Docker
    direct_only: bool = False
    in_household_group: bool = False  # open there too, though it is `direct_only`
    group_only: bool = False
    for_every_agent: bool = False
    errands_own: bool = False  # open only in a background run that names it
    outside_result: bool = True
    echoed: bool = False  # Hermes repeats its arguments in a message, and expands `@url:` there
    url_arguments: tuple[str, ...] | None = None  # None: any URL anywhere may be fetched
    banned_arguments: tuple[str, ...] = ()  # they name files on the host
    posted_arguments: tuple[str, ...] = ()  # Hearth repeats them in a chat, with no card


UNCLASSIFIED = Traits()
_OFF = Traits(off=True)
_PUBLIC_READ = Traits(risk="read", role="child", url_arguments=())
_OPERATOR_READ = Traits(risk="read", url_arguments=())
_OPERATOR_WRITE = Traits(risk="write")
_OPERATOR_SEND = Traits(risk="write", outbound=True)
_OWN_READ = replace(_PUBLIC_READ, own=True, direct_only=True, outside_result=False)
_HOUSEHOLD_READ = replace(_OWN_READ, in_household_group=True)
_IN_ANY_CHAT = replace(_OWN_READ, direct_only=False, attended_only=True)
_SPACE = replace(_PUBLIC_READ, own=True, own_space=True, needs_space=True)
_PICTURES = ("image_url", "reference_image_urls", "video_url")

_GROUPS: list[tuple[Traits, str]] = [
    (_HOUSEHOLD_READ, "memory_search memory_read list_read"),
    (replace(_OWN_READ, attended_only=True), "chat_search project_open"),
    (
        replace(_OWN_READ, risk="write", attended_only=True, posted_arguments=("project", "text")),
        "project_change",
    ),
    (replace(_IN_ANY_CHAT, role="member", group_only=True), "group_menu"),
    (replace(_OWN_READ, for_every_agent=True, attended_only=True), "hearth_menu"),
    (replace(_IN_ANY_CHAT, for_every_agent=True), "ask_person"),
    (replace(_OWN_READ, for_every_agent=True, errands_own=True), "check_report check_reread"),
    (_IN_ANY_CHAT, "agent_delegate"),
    (replace(_OWN_READ, risk="write"), "agent_propose"),
    (replace(_OWN_READ, risk="write", attended_only=True), "lessons_learn"),
    (replace(_OWN_READ, risk="write", posted_arguments=("title", "detail")), "follow_up_propose"),
    (
        replace(_OWN_READ, risk="write", direct_only=False, posted_arguments=("text",)),
        "reminder_create",
    ),
    (replace(_HOUSEHOLD_READ, risk="write", attended_only=True), "schedule_create"),
    # In a group these reach only what that group shares.
    (replace(_OWN_READ, direct_only=False), "schedule_read"),
    (replace(_IN_ANY_CHAT, risk="write", posted_arguments=("text",)), "schedule_change"),
    (replace(_OWN_READ, risk="write", posted_arguments=("question",)), "research_start"),
    (replace(_OWN_READ, outside_result=True), "research_read"),
    # Only a skill's own text was on the card that its owner accepted.
    (replace(_PUBLIC_READ, own=True, for_every_agent=True), "skill_read"),
    (replace(_HOUSEHOLD_READ, risk="write"), "memory_remember"),
    (replace(_OWN_READ, risk="write"), "memory_import"),
    (replace(_HOUSEHOLD_READ, risk="write", shared=True), "list_add"),
    (replace(_HOUSEHOLD_READ, risk="write"), "list_tick"),
    (replace(_IN_ANY_CHAT, risk="write", for_every_agent=True), "card_withdraw"),
    (replace(_OWN_READ, risk="write", attended_only=True), "message_send contact_save"),
    (_HOUSEHOLD_READ, "contact_find"),
    (replace(_PUBLIC_READ, own=True), "file_read"),
    (replace(_OWN_READ, risk="write", role="member", attended_only=True), "watch"),
    (replace(_OWN_READ, for_every_agent=True, errands_own=True), "watch_report"),
    (replace(_OWN_READ, risk="write", role="member", attended_only=True), "order_limits"),
    (_SPACE, "space_read"),
    (replace(_SPACE, risk="write"), "space_run space_job"),
    (replace(_SPACE, risk="write", outside_result=False), "space_write space_edit"),
    (replace(_SPACE, risk="write", outside_result=False, attended_only=True), "space_publish"),
    (replace(_SPACE, risk="write", own=False, own_space=False, outbound=True), "space_online"),
    (_PUBLIC_READ, "web_search x_search"),
    (replace(_PUBLIC_READ, url_arguments=("urls",)), "web_extract"),
    (replace(_PUBLIC_READ, url_arguments=_PICTURES), "vision_analyze"),
    (replace(_PUBLIC_READ, role="member", url_arguments=_PICTURES), "image_generate"),
    (
        replace(_PUBLIC_READ, outside_result=False, banned_arguments=("output_path",)),
        "text_to_speech",
    ),
    # Hermes's scratch list. In a group a model takes it for the shopping list, and items are lost.
    (
        replace(_PUBLIC_READ, risk="write", own_space=True, outside_result=False, direct_only=True),
        "todo todo_list",
    ),
    # A subagent can do nothing that its parent cannot.
    (
        replace(
            _PUBLIC_READ,
            attended_only=True,
            echoed=True,
            banned_arguments=("acp_command", "acp_args"),
        ),
        "delegate_task",
    ),
    (
        replace(_OPERATOR_WRITE, url_arguments=_PICTURES),
        "video_generate xai_video_edit xai_video_extend",
    ),
    (
        _OPERATOR_READ,
        """ha_get_state ha_list_entities ha_list_services spotify_albums spotify_search
        feishu_doc_read feishu_drive_list_comments feishu_drive_list_comment_replies
        yb_query_group_info yb_query_group_members yb_search_sticker mqtt_subscribe_recent""",
    ),
    (replace(_OPERATOR_WRITE, approval="always"), "ha_call_service"),
    (replace(_OPERATOR_SEND, approval="always"), "mqtt_publish mqtt_device_command"),
    (_OPERATOR_WRITE, "spotify_devices spotify_library spotify_playback spotify_queue"),
    (
        _OPERATOR_SEND,
        """spotify_playlists discord feishu_drive_add_comment feishu_drive_reply_comment
        yb_send_sticker""",
    ),
    (replace(_OPERATOR_SEND, banned_arguments=("media_files",)), "yb_send_dm"),
    (Traits(risk="destructive"), "discord_admin"),
    (
        _OFF,
        """terminal close_terminal read_terminal process process_manage execute_code computer_use
        read_file write_file patch search_files video_analyze send_message
        memory session_search skill_manage skill_view skills_list clarify cronjob cronjob_manage
        project_create project_list project_switch manage_connections manage_catalog
        annotate_preview drive_preview focus_pane gui_tour react_to_message read_window_below
        set_theme setup_beat show_tip
        tool_search tool_describe tool_call""",
    ),
]
OFF_FAMILIES = ("browser_", "kanban_", "desktop_", "a2a_")

TOOLS = {name: traits for traits, names in _GROUPS for name in names.split()}


def built_in(tool: str) -> Traits:
    return _OFF if tool.startswith(OFF_FAMILIES) else TOOLS.get(tool, UNCLASSIFIED)
