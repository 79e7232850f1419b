"""Small ND2, LIF and CZI files. Zeiss's library writes the CZI; the others' libraries only read."""

import struct

import numpy as np


def czi(path, stack, names, um_per_px, compression=None) -> bytes:
    """`stack` is (scenes, times, channels, height, width, 1 or 3)."""
    from pylibCZIrw.czi import create_czi

    with create_czi(str(path), exist_ok=True, compression_options=compression) as file:
        for scene, time, channel in np.ndindex(stack.shape[:3]):
            pixels = np.ascontiguousarray(stack[scene, time, channel, ..., ::-1])
            file.write(pixels, (1000 * scene, 0), {"T": time, "C": channel, "Z": 0}, scene=scene)
        file.write_metadata(channel_names=dict(enumerate(names)), scale_x=um_per_px / 1e6, scale_y=um_per_px / 1e6)
    return path.read_bytes()


def lif(stack, tables, um_per_px) -> bytes:
    """`stack` is (depths, channels, height, width)."""
    channels = "".join(
        f'<ChannelDescription DataType="0" ChannelTag="0" Resolution="{8 * stack.itemsize}" NameOfMeasuredQuantity="" '
        f'Min="0" Max="1" Unit="" LUTName="{table}" IsLUTInverted="0" BytesInc="{n * stack.strides[1]}" BitInc="0"/>'
        for n, table in enumerate(tables)
    )
    dimensions = "".join(
        f'<DimensionDescription DimID="{kind}" NumberOfElements="{stack.shape[axis]}" Origin="0" Unit="m" BitInc="0" '
        f'Length="{(stack.shape[axis] - 1) * um_per_px / 1e6}" BytesInc="{stack.strides[axis]}"/>'
        for kind, axis in ((1, 3), (2, 2), (3, 0))
    )
    xml = (
        '<LMSDataContainerHeader Version="2"><Element Name="all"><Children><Element Name="one"><Data><Image>'
        f"<ImageDescription><Channels>{channels}</Channels><Dimensions>{dimensions}</Dimensions></ImageDescription>"
        f'</Image></Data><Memory Size="{stack.nbytes}" MemoryBlockID="M1"/></Element></Children></Element>'
        "</LMSDataContainerHeader>"
    )
    head = struct.pack("<IIBI", 0x70, 2 * len(xml) + 5, 0x2A, len(xml)) + xml.encode("utf-16-le")
    block = struct.pack("<IIBQBI", 0x70, 18, 0x2A, stack.nbytes, 0x2A, 2) + "M1".encode("utf-16-le")
    return head + block + stack.tobytes()


def nd2(stack, names, um_per_px) -> bytes:
    """`stack` is (times, channels, height, width) in 16 bits."""
    times, channels, height, width = stack.shape
    attributes = {"uiWidth": width, "uiHeight": height, "uiWidthBytes": 2 * width * channels, "uiComp": channels}
    attributes |= {"uiBpcInMemory": 16, "uiBpcSignificant": 12, "uiSequenceCount": times}
    planes = {
        f"a{number}": {"sDescription": name, "uiCompCount": 1, "pFluorescentProbe": {"m_sName": name}}
        for number, name in enumerate(names)
    }
    picture = {"bCalibrated": bool(um_per_px), "dCalibration": float(um_per_px or 0)}
    picture["sPicturePlanes"] = {"uiCount": channels, "sPlaneNew": planes}
    loop = {"uiCount": times, "dStart": 0.0, "dPeriod": 1.0, "dDuration": 1.0}
    loop |= {"dMinPeriodDiff": 1.0, "dMaxPeriodDiff": 1.0, "dAvgPeriodDiff": 1.0}
    chunks = {
        b"ImageAttributesLV!": _variant("SLxImageAttributes", attributes),
        b"ImageMetadataSeqLV|0!": _variant("SLxPictureMetadata", picture),
        b"ImageMetadataLV!": _variant("SLxExperiment", {"eType": 1, "uLoopPars": loop}),
    }
    chunks |= {b"ImageDataSeq|%d!" % n: bytes(8) + np.moveaxis(each, 0, 2).tobytes() for n, each in enumerate(stack)}
    content, listed = _chunk(b"ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver3.0".ljust(64, b"\0")), b""
    for name, data in chunks.items():
        listed += name + struct.pack("<QQ", len(content), len(data))
        content += _chunk(name.ljust(4072, b"\0"), data)
    listed += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", len(content))
    return content + _chunk(b"ND2 FILEMAP SIGNATURE NAME 0001!", listed)


def _chunk(name, data) -> bytes:
    return struct.pack("<IIQ", 0x0ABECEDA, len(name), len(data)) + name + data


def _variant(name, value) -> bytes:
    kind = {bool: 1, int: 3, float: 6, str: 8, dict: 11}[type(value)]
    head = bytes([kind, len(name) + 1]) + f"{name}\0".encode("utf-16-le")
    if isinstance(value, dict):
        items = b"".join(_variant(*each) for each in value.items())
        return head + struct.pack("<IQ", len(value), len(head) + 12 + len(items)) + items + bytes(8 * len(value))
    if isinstance(value, str):
        return head + f"{value}\0".encode("utf-16-le")
    return head + struct.pack({1: "<?", 3: "<I", 6: "<d"}[kind], value)
