"""Which changed settings a reload can apply. Only admin can be started again without dropping a call."""

from pydantic import BaseModel

from appliance.site.settings import Settings


def reloaded(running: Settings, wanted: Settings) -> Settings:
    records = wanted.records.model_copy(update={"record_audio": running.records.record_audio})  # core's
    return running.model_copy(update={"admin": wanted.admin, "records": records})


def differences(one: BaseModel, other: BaseModel) -> list[str]:
    """The names of the settings, and never their values, which may be secrets."""
    names = []
    for name, value in one:
        changed = getattr(other, name)
        if isinstance(value, BaseModel) and isinstance(changed, BaseModel):
            names += [f"{name}.{inner}" for inner in differences(value, changed)]
        elif value != changed:
            names.append(name)
    return names
