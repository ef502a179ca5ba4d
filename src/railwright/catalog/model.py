"""The shape of a decoder-only transformer, and its exact parameter count."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from railwright.catalog.entry import Entry
from railwright.errors import InputError

_Width = Annotated[int, Field(ge=1, le=2**24)]
_WidthOrNone = Annotated[int, Field(ge=0, le=2**24)]

_ONLY_WITH = {"experts": ("top_k", "expert_ffn", "shared_ffn", "dense_layers"), "kv_rank": ("q_rank", "rope_dim")}


class Model(Entry):
    """A decoder-only transformer, dense or a mixture of experts."""

    section = "model"

    name: str | None = None
    """What results call it, if it is not in the catalog. For a config.json, by default its folder's name."""
    layers: int = Field(ge=1, le=4096)
    """Transformer layers."""
    hidden: _Width
    """Width of the residual stream."""
    ffn: _Width
    """Inner width of the MLP."""
    heads: _Width
    """Query heads."""
    kv_heads: _Width = Field(default_factory=lambda shape: shape.get("heads", 1))
    """Key and value heads. By default, as many as `heads`."""
    head_dim: _Width = Field(default_factory=lambda shape: shape.get("hidden", 1) // shape.get("heads", 1))
    """Width of one head. By default, `hidden` / `heads`."""
    vocab: _Width
    """Tokens in the vocabulary."""
    gated_mlp: bool = True
    """Three matrices in the MLP, as in SwiGLU, instead of two."""
    tied_embeddings: bool = False
    """Whether the output matrix is the input table."""
    positions: _WidthOrNone = 0
    """Learned position embeddings; 0 for rotary ones."""
    norm: Literal["rms", "layer"] = "rms"
    """RMSNorm has a weight, and LayerNorm also a bias."""
    qk_norm: bool = False
    """Whether queries and keys have a norm, shared among the heads."""
    qkv_bias: bool = False
    """Whether the query, key and value projections have biases."""
    output_bias: bool = False
    """Whether attention's output projection has a bias."""
    mlp_bias: bool = False
    """Whether the MLP's matrices have biases."""
    experts: int = Field(default=0, ge=0, le=2**16)
    """Routed experts in each layer, in place of its MLP; 0 for a dense model."""
    top_k: int = Field(default=0, ge=0)
    """The experts that each token is routed to."""
    expert_ffn: _WidthOrNone = 0
    """Inner width of one expert; 0 for `ffn`."""
    shared_ffn: _WidthOrNone = 0
    """Inner width of the shared experts together, which every token passes."""
    dense_layers: int = Field(default=0, ge=0)
    """First layers of a mixture of experts that keep a plain MLP."""
    kv_rank: _WidthOrNone = 0
    """Latent attention: the width to which keys and values are compressed; 0 for plain attention."""
    q_rank: _WidthOrNone = 0
    """Latent attention: the width to which queries are compressed, if they are."""
    rope_dim: _WidthOrNone = 0
    """Latent attention: the width that carries position in each query and key, beside `head_dim`."""

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.heads % self.kv_heads:
            raise InputError(f"{self.kv_heads} does not divide the {self.heads} heads", key=("kv_heads",))
        if "head_dim" not in self.model_fields_set and self.hidden % self.heads:
            raise InputError(f"{self.heads} does not divide hidden ({self.hidden}). Give head_dim.", key=("heads",))
        return self

    @model_validator(mode="after")
    def _check_experts(self) -> Self:
        if self.experts and not 1 <= self.top_k <= self.experts:
            raise InputError(f"each token must go to between 1 and all {self.experts} experts", key=("top_k",))
        if self.experts and self.dense_layers >= self.layers:
            raise InputError(f"this leaves none of the {self.layers} layers with experts", key=("dense_layers",))
        for needed, keys in _ONLY_WITH.items():
            for key in keys:
                if getattr(self, key) and not getattr(self, needed):
                    raise InputError(f"this has no meaning without {needed}", key=(key,))
        return self

    @classmethod
    def stands_alone(cls, given: dict[str, Any]) -> bool:
        # A whole shape must not inherit, say, the key and value heads of some other model.
        return all(name in given for name, field in cls.model_fields.items() if field.is_required())

    @property
    def parameters(self) -> int:
        return self._parameters_with(self.experts)

    @property
    def active_parameters(self) -> int:
        """Those that one token uses: all but the experts to which it is not routed."""
        return self._parameters_with(self.top_k)

    @property
    def kv_values_per_token(self) -> int:
        """What inference caches, over all layers."""
        return self.layers * (self.kv_rank + self.rope_dim if self.kv_rank else 2 * self.kv_heads * self.head_dim)

    @property
    def expert_layers(self) -> int:
        return self.layers - self.dense_layers if self.experts else 0

    @property
    def expert_width(self) -> int:
        return self.expert_ffn or self.ffn

    @property
    def expert_parameters(self) -> int:
        """Of one routed expert in one layer."""
        return self._mlp_parameters(self.expert_width)

    @property
    def layer_parameters(self) -> int:
        """Of a layer with a plain MLP."""
        return self.attention_parameters + self._mlp_parameters(self.ffn)

    @property
    def unrouted_parameters(self) -> int:
        """Of a layer with experts, all but those: attention, the router and the shared experts."""
        return self.attention_parameters + self.experts * self.hidden + self._mlp_parameters(self.shared_ffn)

    @property
    def attention_parameters(self) -> int:
        """With both norms of the layer."""
        projections = self.attention_projections()
        count = sum(inputs * outputs for inputs, outputs in projections) + self.heads * self.head_dim * self.hidden
        if self.output_bias:
            count += self.hidden
        if self.qkv_bias:
            count += sum(outputs for inputs, outputs in projections if inputs == self.hidden)
        normed = 2 * self.hidden + self.kv_rank + self.q_rank
        if self.qk_norm:
            normed += 2 * self.head_dim
        return count + self._norm_parameters(normed)

    def attention_projections(self, shards: int = 1) -> list[tuple[int, int]]:
        """Inputs and outputs of the matrices that make queries, keys and values, for one of so many shards of heads."""
        heads = self.heads // shards
        if not self.kv_rank:
            return [(self.hidden, (heads + 2 * max(self.kv_heads // shards, 1)) * self.head_dim)]
        return [
            (self.hidden, self.q_rank + self.kv_rank + self.rope_dim),
            (self.q_rank or self.hidden, heads * (self.head_dim + self.rope_dim)),
            (self.kv_rank, heads * 2 * self.head_dim),
        ]

    @property
    def embedding_parameters(self) -> int:
        """The input table and the learned positions."""
        return (self.vocab + self.positions) * self.hidden

    @property
    def head_parameters(self) -> int:
        """The final norm, and the output matrix unless it is tied."""
        return self._norm_parameters(self.hidden) + (0 if self.tied_embeddings else self.vocab * self.hidden)

    def _norm_parameters(self, width: int) -> int:
        return width * (2 if self.norm == "layer" else 1)

    def _mlp_parameters(self, inner: int) -> int:
        up = inner * (2 if self.gated_mlp else 1)
        return self.hidden * (up + inner) + (up + self.hidden if self.mlp_bias and inner else 0)

    def _parameters_with(self, experts: int) -> int:
        plain = (self.layers - self.expert_layers) * self.layer_parameters
        routed = self.expert_layers * (self.unrouted_parameters + experts * self.expert_parameters)
        return self.embedding_parameters + plain + routed + self.head_parameters
