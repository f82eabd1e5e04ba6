from hearth_sidecar.store.sealed import OwnedRow, sealed_column


class BrowserLogin(OwnedRow, table=True):
    """All that lasts of a person's browser at one site where they have signed in."""

    __tablename__ = "browser_login"

    site: str | None = sealed_column()  # a registrable domain
    state: str | None = sealed_column()  # its cookies and storage, in the driver's own format
