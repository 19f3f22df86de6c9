"""Which parameters of a URL only sign it, and say nothing about which file it names."""

_PREFIXES = ("x-amz-", "x-goog-")
_SIGNATURES = {"signature", "sig"}
_BESIDE_A_SIGNATURE = {
    *("expires", "awsaccesskeyid", "googleaccessid", "key-pair-id", "keyname", "policy"),
    *("se", "si", "sip", "sp", "spr", "sr", "srt", "ss", "st", "sv"),  # Azure's shared access signatures.
    *("ske", "skoid", "sks", "skt", "sktid", "skv"),
}


def without_signature(parameters: list[str]) -> list[str]:
    """Return those of a query's `name=value` parts that are no part of a usual kind of signature."""
    names = [parameter.partition("=")[0].lower() for parameter in parameters]
    left_out = _SIGNATURES | _BESIDE_A_SIGNATURE if _SIGNATURES.intersection(names) else set()
    return [
        parameter
        for name, parameter in zip(names, parameters, strict=True)
        if name not in left_out and not name.startswith(_PREFIXES)
    ]
