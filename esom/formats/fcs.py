"""Cytometry's FCS files.

FlowIO parses and writes the keywords. The events are decoded here, block by block, as FlowIO holds
them all at once and reads no 24-bit numbers.
"""

import io
import json
import logging
import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np

from esom.core.codes import NO_CODES
from esom.core.columns import Columns, distinct_names
from esom.core.guessing import DATA, IGNORED
from esom.core.table import Channel, Table
from esom.errors import InputError, NoRows, Origin
from esom.ingest.options import Options
from esom.ingest.source import refusing
from esom.parallel import one_blas_thread
from esom.storage.arrays import each_distinct, is_text, natural_order, one_line
from esom.storage.piles import ALWAYS, NEVER, stacked

log = logging.getLogger(__name__)

HEADER = 58  # bytes
EVENTS_A_BLOCK = 1 << 15
BYTE_ORDERS = {"1,2,3,4": "<", "1,2": "<", "1": "<", "4,3,2,1": ">", "2,1": ">"}
WORDS = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+")
METAL = re.compile(r"\d\)?D[id]$")  # as in Nd142Di
NO_MARKER = re.compile(
    r"(?i)(?<![a-z])([a-z]?[fsb]sc|[fs]s|scatter|light ?loss|time|hdr|width|events?|file|sample"
    r"|sample_?id|index|label|class|cluster|row|column|key|umap|t-?sne)(?![a-z])|[-_ ]W$"
)


def read_fcs(
    file: BinaryIO, origin: Origin, options: Options, compensate: bool | None, quiet: bool
) -> Table:
    """The markers are the data. Scatter, time and the other channels ride along."""
    roles = replace(options.roles, missing=[*options.roles.words, NO_CODES])  # 65535 is saturation
    compensate = roles.remembered.get("compensate", True) if compensate is None else compensate
    with refusing("FCS file", origin):
        try:
            fcs = _keywords(file)
            widths = _seek_events(fcs, file)
        except EOFError:
            raise ValueError("it is cut short") from None
        except KeyError as error:
            raise ValueError(f"it lacks the keyword ${str(error.args[0]).upper()}") from None
        if not fcs.event_count:
            raise NoRows("no events", origin)
        names, channels = _channels(fcs)
        places, unmixing = _compensation(fcs) if compensate else ([], np.eye(0))

        def events() -> Iterator[np.ndarray]:
            for first in range(0, fcs.event_count, EVENTS_A_BLOCK):
                count = min(EVENTS_A_BLOCK, fcs.event_count - first)
                block = _decoded(fcs, file.read(count * sum(widths)), widths)
                block[:, places] = block[:, places] @ unmixing
                yield block.astype(np.float64 if fcs.data_type == "D" else np.float32)

        limit = ALWAYS if options.streams(fcs.event_count, len(names), 4, origin) else NEVER
        with one_blas_thread(), np.errstate(all="ignore"):
            source = Columns(names, stacked(events(), limit, fcs.event_count), {}, origin=origin)
    declared = {j: DATA if channel.cofactor else IGNORED for j, channel in enumerate(channels)}
    table = roles.assign(source, declared, guess=False, train=options.train, quiet=quiet)
    if places and not quiet:
        log.info("Compensating with each file's spillover matrix; --no-compensate does not.")
    reading = table.reading | {"compensate": compensate}
    return replace(table, reading=reading, channels=dict(zip(names, channels, strict=True)))


def _keywords(file: BinaryIO) -> Any:
    import flowio

    if len(file.read(HEADER)) < HEADER:
        raise EOFError
    kept_open = SimpleNamespace(read=file.read, seek=file.seek, tell=file.tell, close=lambda: None)
    try:
        return flowio.FlowData(
            kept_open, ignore_offset_discrepancy=True, only_text=True, nextdata_offset=0
        )
    except flowio.exceptions.FCSParsingError:  # the events end beyond the file
        raise EOFError from None
    except (ValueError, OSError, OverflowError) as error:
        raise ValueError(f"a number in its header or keywords is damaged ({error})") from None


def _seek_events(fcs: Any, file: BinaryIO) -> list[int]:
    """Go to the first event, if the keywords agree on where they lie. Gives the channels' bytes."""
    text, kind = fcs.text, fcs.data_type
    if int(text.get("nextdata", 0)):
        raise ValueError("it holds several data sets; export each as a file of its own")
    if text.get("mode", "L").strip().upper() != "L" or kind not in ("I", "F", "D"):
        raise ValueError("it holds histograms or text, not a list of events in binary")
    bits = [int(text[f"p{j + 1}b"]) for j in range(fcs.channel_count)]
    if not set(bits) <= {"I": {8, 16, 24, 32}, "F": {32}, "D": {64}}[kind]:
        raise ValueError(f"its numbers of type {kind} have {sorted(set(bits))} bits")
    if text["byteord"].strip() not in BYTE_ORDERS:
        raise ValueError(f"its byte order is {text['byteord']}")
    if sorted(fcs.channels) != list(range(1, len(bits) + 1)):
        raise ValueError(f"it states {len(bits)} channels, and names {len(fcs.channels)}")
    start, stop = int(text.get("begindata", 0)), int(text.get("enddata", 0))
    if start and fcs.header["data_start"] not in (0, start):
        raise ValueError("its header and its keywords disagree on where the events start")
    start, stop = start or fcs.header["data_start"], stop or fcs.header["data_stop"]
    size, room = sum(bits) // 8, stop + 1 - start
    # Some instruments state an end that is off by one.
    if fcs.event_count and not -1 <= room - fcs.event_count * size < max(size, 2):
        raise ValueError(f"it states {fcs.event_count:,} events, and has room for {room // size:,}")
    if start + fcs.event_count * size > fcs.file_size:
        raise EOFError
    file.seek(start)
    return [each // 8 for each in bits]


def _decoded(fcs: Any, raw: bytes, widths: list[int]) -> np.ndarray:
    """Events on a linear scale, without the amplifiers' gain, and with time in seconds."""
    order = BYTE_ORDERS[fcs.text["byteord"].strip()]
    if fcs.data_type != "I":
        block = np.frombuffer(raw, f"{order}f{widths[0]}").reshape(-1, len(widths)).astype(float)
    else:
        cells = np.frombuffer(raw, np.uint8).reshape(-1, sum(widths))
        block = np.empty((len(cells), len(widths)))
        for j, digits in enumerate(np.split(cells, np.cumsum(widths)[:-1], axis=1)):
            whole = digits[:, :: 1 if order == "<" else -1] @ 256 ** np.arange(widths[j])
            block[:, j] = whole % 2 ** int(fcs.pnr_values[j] - 1).bit_length()  # above are flags
    for j in range(len(widths)):
        block[:, j] = _linear(fcs, j, block[:, j])
    return block


def _linear(fcs: Any, place: int, values: Any) -> Any:
    channel = fcs.channels[place + 1]
    decades, lowest = channel["pne"]
    if place == fcs.time_index:
        return values * float(fcs.text.get("timestep", "").strip() or 1)
    if decades and fcs.data_type == "I":
        return lowest * 10 ** (decades * values / channel["pnr"])
    return values / (channel["png"] or 1)


def _channels(fcs: Any) -> tuple[tuple[str, ...], list[Channel]]:
    """The columns' names, which are the stains' where there are any, and what each one is."""
    detectors, stains = (
        [one_line(name).strip() for name in each] for each in (fcs.pnn_labels, fcs.pns_labels)
    )
    every = range(len(detectors))
    metals = [j for j in every if METAL.search(detectors[j])]

    def repeats(j: int) -> bool:
        """FlowJo exports compensated copies; and a pulse's height, if linear, repeats its area."""
        name, linear = detectors[j], not fcs.channels[j + 1]["pne"][0]
        area = f"{name[:-1]}A" if linear and name.endswith("-H") else None
        return not {area, f"Comp-{name}", f"FJComp-{name}"}.isdisjoint(detectors)

    markers = metals or [
        j
        for j in every
        if not (NO_MARKER.search(detectors[j]) or re.match(r"[FS]SC?\b", stains[j]) or repeats(j))
    ]
    # Where most are pulses, as FITC-A is, the others are bookkeeping.
    pulses = [j for j in markers if re.search("-[AH]$", detectors[j])]
    markers = pulses if len(pulses) > len(markers) / 2 else markers
    # Where most name a stain, the others are empty. Mass cytometers record many empty ones.
    stained = [j for j in markers if {*WORDS.findall(stains[j])} - {*WORDS.findall(detectors[j])}]
    markers = stained if len(stained) > len(markers) / (4 if metals else 2) else markers

    def title(j: int) -> str:
        if stains[j] in ("", detectors[j]) or j == fcs.time_index:
            return detectors[j]
        rivals = [stains[i] for i in (markers if j in markers else every)]
        return stains[j] if rivals.count(stains[j]) == 1 else f"{stains[j]} ({detectors[j]})"

    tops = [float(_linear(fcs, j, fcs.pnr_values[j])) for j in every]
    # 5 is usual for metals, and 150 on a scale of 18 bits. Bits beyond 22 add room, and no noise.
    top = min(max((tops[j] for j in markers), default=0), 2**22)
    cofactor = 5 if metals else float(f"{150 * top / 2**18:.2g}")
    channels = [Channel(detectors[j], tops[j], cofactor * (j in markers)) for j in every]
    return tuple(distinct_names(map(title, every))), channels


def _compensation(fcs: Any) -> tuple[list[int], np.ndarray]:
    """The channels that spill into each other, and the matrix that undoes it."""
    stated = fcs.text.get("spillover") or fcs.text.get("spill") or ""
    count, *cells = (cell.strip() for cell in stated.split(","))
    detectors = [name.strip() for name in fcs.pnn_labels]
    try:
        size = int(count or 0)
        names, matrix = cells[:size], np.array(cells[size:], float).reshape(size, size)
        exported = any(re.match("(FJ)?Comp-", name) for name in detectors)
        if exported or np.array_equal(matrix, np.eye(size)):
            return [], np.eye(0)
        places = {str(j + 1): j for j in range(len(detectors))}
        places |= {name: j for j, name in enumerate(detectors)}
        return [places[name] for name in names], np.linalg.inv(np.asarray_chkfinite(matrix))
    except (ValueError, KeyError) as error:
        cause = f"names no channel in {error}" if isinstance(error, KeyError) else "is damaged"
        raise ValueError(
            f"its spillover matrix {cause}; --no-compensate reads it without"
        ) from None


def write_fcs(table: Table, file: BinaryIO) -> None:
    """As FCS 3.1. It holds only numbers, so text is numbered, and a keyword lists what for."""
    import flowio

    fields = table.fields()
    # Keys that only count the rows, and the names of numbered classes, would be idle channels.
    idle = {table.key} - {*table.order} | {f"{table.label}_name"}
    names = [name for name in fields if name not in idle]
    keywords, detectors = {"timestep": "1"}, []
    events = array("f", [0]) * (len(table) * len(names))
    for j, name in enumerate(names):
        column = fields[name]
        if is_text(column):
            levels = sorted(dict.fromkeys(column.tolist()), key=natural_order)
            numbers = {cell: number for number, cell in enumerate(levels, 1)}
            keywords[f"esom_p{j + 1}_values"] = json.dumps(levels)
            log.info("An FCS file holds no text, so %r is numbered from 1 in order.", name)
            column = each_distinct(numbers.__getitem__, column, np.int64)
        largest = np.fmax.reduce(abs(column), initial=0)
        if largest > (2**24 if column.dtype.kind in "iu" else np.finfo(np.float32).max):
            raise InputError(f"the numbers of column {name!r} are too large for FCS", table.origin)
        np.frombuffer(events, np.float32)[j :: len(names)] = column
        channel = table.channels.get(name) or Channel(one_line(name), largest + 1, 0)
        detectors.append(channel.detector.replace(",", " ").strip("/"))
        keywords[f"p{j + 1}r"] = str(int(np.ceil(channel.top)))
    stains = [name.strip("/") * (name != own) for name, own in zip(names, detectors, strict=True)]
    whole = flowio.create_fcs(io.BytesIO(), events, detectors, stains, keywords)  # it seeks
    file.write(whole.getbuffer())
