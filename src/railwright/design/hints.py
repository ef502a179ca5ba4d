"""What to write in place of a word or a number from another tool."""

import re
from collections.abc import Iterable
from decimal import Decimal

from railwright.errors import nearest
from railwright.wording import listed

_OTHER_NAMES = {
    "clos": "fattree leafspine spineleaf railoptimized railoptimised",
    "roce": "ethernet rocev2 dcqcn",
    "infiniband": "ib",
    "uet": "uec ultraethernet",
    "srd": "efa",
    "spray": "packetspray packetspraying rps",
    "adaptive": "ar dlb",
    "rtt": "timely swift",
    "none": "ddp zero0",
    "optimizer": "zero1 distributedoptimizer",
    "full": "fsdp fsdp2 zero3 fullshard",
    "hybrid": "hsdp",
    "training": "pretraining finetuning sft",
    "inference": "serving",
    "loss": "packetloss drop",
    "usd_per_kwh": "energyprice electricityprice",
    "global_batch": "batchsize gbs trainbatchsize",
    "micro_batch": "mbs perdevicetrainbatchsize",
    "seq_len": "contextlength maxlength",
    "tp": "tensor tensorparallel tensorparallelsize tensormodelparallelsize",
    "pp": "pipeline pipelineparallel pipelineparallelsize pipelinemodelparallelsize",
    "cp": "context contextparallel contextparallelsize",
    "ep": "expert expertparallel expertparallelsize expertmodelparallelsize",
    "recompute": "activationcheckpointing gradientcheckpointing",
    "precision": "dtype quantization",
    "rate": "qps rps",
    "input_tokens": "isl prompttokens",
    "output_tokens": "osl",
    "tpot": "itl tbt",
    "target": "slo sla",
}
"""By our word, in lower case and without hyphens or underscores."""
_DECORATED = re.compile(
    r"\$?(?P<digits>[0-9]{1,3}(?:,[0-9]{3}){1,6}|[0-9]{1,18})(?P<fraction>\.[0-9]{1,9})? ?(?P<suffix>[%kKMBT]?)(?:/s)?"
)
_FACTORS = {"": "1", "%": "0.01", "k": "1e3", "K": "1e3", "M": "1e6", "B": "1e9", "T": "1e12"}


def meant_word(word: str, choices: Iterable[str]) -> str:
    """Like `nearest`, but knows that `fsdp` is `full`."""
    choices, bare = list(choices), re.sub(r"[-_ ]", "", word.lower())
    known = [choice for choice in choices if bare in _OTHER_NAMES.get(choice, "").split()]
    return f"Did you mean {known[0]}?" if known else nearest(word, choices)


def meant_number(text: str, is_whole: bool) -> str | None:
    """A sentence that spells out text such as 50%, $4.50 or 10B. A count of 8k may be either of two."""
    if not (match := _DECORATED.fullmatch(text.strip())):
        return None
    number = Decimal(match["digits"].replace(",", "") + (match["fraction"] or ""))
    meant = [number * Decimal(_FACTORS[match["suffix"]])]
    if is_whole and match["suffix"] in ("k", "K"):
        meant.append(number * 1024)
    spelled = [f"{each.normalize():f}" for each in meant if not is_whole or each == round(each)]
    return f"Did you mean {listed(spelled, 'or')}?" if spelled else None
