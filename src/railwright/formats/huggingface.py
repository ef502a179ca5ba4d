"""Model shapes from a Hugging Face config.json.

Keys and their defaults follow the configuration classes of the transformers library.
"""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NoReturn

from pydantic import BeforeValidator, ValidationError

from railwright.catalog import Model
from railwright.errors import InputError
from railwright.files import absolute, display, read_text
from railwright.files.json import parse_json
from railwright.settings import NamesFile

MAX_BYTES = 2_000_000

_EXPERT_COUNTS = ("num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts")

_Shape = dict[str, Any]


@dataclass(frozen=True)
class _Config:
    values: dict[str, Any]
    place: str

    def refuse(self, cause: str) -> NoReturn:
        raise InputError(cause, place=self.place)

    def count(self, key: str, default: int | None = None, least: int = 1) -> int:
        value = default if self.values.get(key) is None else self.values[key]
        if value is None:
            self.refuse(f"{key} is missing")
        if type(value) not in (int, float) or value < least or value % 1:
            kind = "positive whole number" if least else "whole number"
            self.refuse(f"{key} must be a {kind}, not {json.dumps(value)[:40]}")
        return int(value)

    def flag(self, key: str, default: bool = False) -> bool:
        value = default if self.values.get(key) is None else self.values[key]
        if not isinstance(value, bool):
            self.refuse(f"{key} must be true or false")
        return value


def _decoder(config: _Config, *, kv_heads: int | None = None, tied: bool = False) -> _Shape:
    """The keys that most families share. `kv_heads` applies when the key is absent; null means one per head."""
    heads = config.count("num_attention_heads")
    absent = "num_key_value_heads" not in config.values
    shape = {
        "layers": config.count("num_hidden_layers"),
        "hidden": config.count("hidden_size"),
        "ffn": config.count("intermediate_size"),
        "heads": heads,
        "kv_heads": config.count("num_key_value_heads", kv_heads if absent and kv_heads else heads),
        "vocab": config.count("vocab_size"),
        "tied_embeddings": config.flag("tie_word_embeddings", tied),
    }
    if config.values.get("head_dim") is not None:
        shape["head_dim"] = config.count("head_dim")
    return shape


def _attention_biases(present: bool) -> _Shape:
    return {"qkv_bias": present, "output_bias": present}


def _llama(config: _Config) -> _Shape:
    return _decoder(config) | _attention_biases(config.flag("attention_bias")) | {"mlp_bias": config.flag("mlp_bias")}


def _mistral(config: _Config) -> _Shape:
    return _decoder(config, kv_heads=8)


def _qwen2(config: _Config) -> _Shape:
    return _decoder(config, kv_heads=32) | {"qkv_bias": True}


def _qwen3(config: _Config) -> _Shape:
    shape = _decoder(config, kv_heads=32) | _attention_biases(config.flag("attention_bias"))
    return shape | {"head_dim": config.count("head_dim", 128), "qk_norm": True}


def _mixtral(config: _Config) -> _Shape:
    experts = {"experts": config.count("num_local_experts", 8), "top_k": config.count("num_experts_per_tok", 2)}
    return _mistral(config) | experts


def _qwen_experts(config: _Config, experts: int, top_k: int) -> _Shape:
    plain = config.values.get("mlp_only_layers") or []
    if config.count("decoder_sparse_step", 1) > 1 or not isinstance(plain, list) or plain != [*range(len(plain))]:
        config.refuse("layers without experts must come first: see decoder_sparse_step and mlp_only_layers")
    return {
        # Version 5 of transformers saves the count under Mixtral's name.
        "experts": config.count("num_experts", config.count("num_local_experts", experts)),
        "top_k": config.count("num_experts_per_tok", top_k),
        "expert_ffn": config.count("moe_intermediate_size"),
        "dense_layers": len(plain),
    }


def _qwen2_moe(config: _Config) -> _Shape:
    shared = {"shared_ffn": config.count("shared_expert_intermediate_size", 5632, least=0)}
    return _decoder(config, kv_heads=16) | {"qkv_bias": True} | _qwen_experts(config, 60, 4) | shared


def _qwen3_moe(config: _Config) -> _Shape:
    shape = _decoder(config, kv_heads=4) | _attention_biases(config.flag("attention_bias"))
    return shape | {"qk_norm": True} | _qwen_experts(config, 128, 8)


def _deepseek(config: _Config) -> _Shape:
    """Without the layer for multi-token prediction, which transformers also leaves out."""
    head_dim = config.count("qk_nope_head_dim")
    expert_ffn = config.count("moe_intermediate_size")
    if config.count("v_head_dim") != head_dim:
        config.refuse("v_head_dim must equal qk_nope_head_dim")
    if config.count("moe_layer_freq", 1) > 1:
        config.refuse("layers without experts must come first, so moe_layer_freq must be 1")
    return _decoder(config) | {
        "head_dim": head_dim,
        "rope_dim": config.count("qk_rope_head_dim"),
        "kv_rank": config.count("kv_lora_rank"),
        "q_rank": config.count("q_lora_rank", 0, least=0),
        "experts": config.count("n_routed_experts"),
        "top_k": config.count("num_experts_per_tok"),
        "expert_ffn": expert_ffn,
        "shared_ffn": expert_ffn * config.count("n_shared_experts", 0, least=0),
        "dense_layers": config.count("first_k_dense_replace", 0, least=0),
    }


_GPT_BLOCK = {"gated_mlp": False, "norm": "layer", "mlp_bias": True}


def _gpt_neox(config: _Config) -> _Shape:
    return _decoder(config) | _GPT_BLOCK | _attention_biases(config.flag("attention_bias", True))


def _gpt2(config: _Config) -> _Shape:
    hidden = config.count("n_embd")
    return {
        "layers": config.count("n_layer"),
        "hidden": hidden,
        "ffn": config.count("n_inner", 4 * hidden),
        "heads": config.count("n_head"),
        "vocab": config.count("vocab_size"),
        "positions": config.count("n_positions", 1024),
        "tied_embeddings": config.flag("tie_word_embeddings", True),
        **_GPT_BLOCK,
        **_attention_biases(True),
    }


_FAMILIES: dict[str, Callable[[_Config], _Shape]] = {
    "llama": _llama,
    "mistral": _mistral,
    "qwen2": _qwen2,
    "qwen3": _qwen3,
    "mixtral": _mixtral,
    "qwen2_moe": _qwen2_moe,
    "qwen3_moe": _qwen3_moe,
    "deepseek_v2": _deepseek,
    "deepseek_v3": _deepseek,
    "kimi_k2": _deepseek,
    "phi3": _decoder,
    "gpt2": _gpt2,
    "gpt_neox": _gpt_neox,
}


def read_model(path: Path) -> Model:
    """The model of a config.json, or of the folder that holds one."""
    config = _read_config(path / "config.json" if os.path.isdir(path) else path)  # noqa: PTH112
    family = config.values.get("model_type")
    if not isinstance(family, str) or family not in _FAMILIES:
        problem = "model_type is missing" if family is None else f"model_type {family!r} is not supported"
        config.refuse(
            f"{problem}. The supported types are {', '.join(_FAMILIES)}. "
            "For others, give layers, hidden, ffn, heads and vocab in the design."
        )
    shape = _FAMILIES[family](config)
    for key in _EXPERT_COUNTS:
        if "experts" not in shape and config.values.get(key) not in (None, 0, 1):
            config.refuse(f"{key} is set, but model_type {family!r} has no experts")
    try:
        return Model(**shape)
    except InputError as error:
        config.refuse(str(error))
    except ValidationError as error:
        first = error.errors()[0]
        config.refuse(f"{first['loc'][0]}: {first['msg'].lower()}")


def _read_config(path: Path) -> _Config:
    place = display(path)
    values = parse_json(read_text(path, MAX_BYTES), place)
    if not isinstance(values, dict):
        raise InputError("expected a JSON object, as in a Hugging Face config.json", place=place)
    return _Config(values, place)


def _base(choice: object) -> str | None:
    base = choice.get("base") if isinstance(choice, dict) else choice
    return str(base) if isinstance(base, str | Path) else None


def _config_path(choice: object, folder: Path) -> Path | None:
    """The path that a choice names, if it names one. Catalog names come first."""
    base = _base(choice)
    if not base or base.lower() in Model.names():
        return None
    path = absolute(base, folder)
    if os.path.exists(path) or base.lower().endswith(".json"):  # noqa: PTH110
        return path
    raise InputError(f"{base!r} is neither in the catalog nor a config.json or its folder. {Model.meant_by(base)}")


def _anchor(choice: object, folder: Path) -> object:
    path = _config_path(choice, folder)
    return choice if path is None else (choice if isinstance(choice, dict) else {}) | {"base": str(path)}


def _from_config(choice: object) -> object:
    """The shape is copied out of the file, so that a dumped design no longer needs it."""
    if (path := _config_path(choice, Path())) is None:
        return choice
    name = path.resolve().parent.name if path.name == "config.json" else path.name.removesuffix(".json")
    shape = read_model(path).model_dump(exclude_unset=True) | {"name": name}
    return shape | (choice if isinstance(choice, dict) else {}) | {"base": None}


ModelChoice = Annotated[Model, BeforeValidator(_from_config), NamesFile(_anchor)]
"""A catalog name, the path of a config.json or of its folder, or the shape itself."""
