"""Which codecs this build of pjsua2 has."""

import ctypes

import pjsua2 as pj


def built_codecs() -> set[str]:
    """Starts a stack with no transport, so call it in a process that has none running."""
    ctypes.CDLL(pj._pjsua2.__file__).pj_log_set_level(0)
    config, endpoint = pj.EpConfig(), pj.Endpoint()
    config.logConfig.level = config.logConfig.consoleLevel = config.uaConfig.threadCnt = 0
    endpoint.libCreate()
    endpoint.libInit(config)
    names = {codec.codecId.split("/")[0] for codec in endpoint.codecEnum2()}
    endpoint.libDestroy()
    return names
