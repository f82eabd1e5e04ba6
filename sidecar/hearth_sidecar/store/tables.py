from sqlmodel import Field, SQLModel

HOUSE = "house"  # owns the key for audit, links, codes and work that is nobody's in particular


class House(SQLModel, table=True):
    """The one row about the household as a whole."""

    id: str = Field(default=HOUSE, primary_key=True)
    version: int = 1  # grows with every change that can alter a verdict
    paused: bool = False
    has_spaces: bool = False  # as the running sidecar last found
    flat_rate: bool = False
    checks_may_look_further: bool = False
    telegram_bot: str = ""
    plugin_seen_at: float | None = None
    gateway_seen_at: float | None = None  # any Hermes process loads the plugin; this is the gateway
    version_mismatch: str = ""  # the plugin's and the sidecar's, once the admins know of it
    probe_report: str = ""  # the latest ProbeReport, as JSON


class DataKey(SQLModel, table=True):
    __tablename__ = "data_key"

    owner_id: str = Field(primary_key=True)
    master_key_id: str
    wrapped: str


class DamagedRow(SQLModel, table=True):
    """A row on which housekeeping failed, kept for `hearth doctor` to name."""

    __tablename__ = "damaged_row"

    # When no one row is known to be at fault, these are `damage.STEP` and the step's name.
    table_name: str = Field(primary_key=True)
    row_id: str = Field(primary_key=True)
    seen_at: float
