"""Networks from values (N, W, F), their mask and the context (N, C) to `width` numbers for each row."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

HEADS = 4


@dataclass(frozen=True)
class Shape:
    windows: int
    features: int
    dynamic: int
    context: int
    width: int
    layers: int
    dropout: float


class Mlp(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.embed = _FlatEmbedding(shape)
        self.hidden = nn.Sequential(nn.ReLU(), nn.Dropout(shape.dropout))
        for _ in range(shape.layers - 1):
            self.hidden.extend([nn.Linear(shape.width, shape.width), nn.ReLU(), nn.Dropout(shape.dropout)])

    def forward(self, x: Tensor, mask: Tensor, context: Tensor) -> Tensor:
        return self.hidden(self.embed(x, mask, context))


class ResidualMlp(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.embed = _FlatEmbedding(shape)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(shape.width),
                nn.Linear(shape.width, shape.width),
                nn.ReLU(),
                nn.Dropout(shape.dropout),
                nn.Linear(shape.width, shape.width),
            )
            for _ in range(shape.layers)
        )

    def forward(self, x: Tensor, mask: Tensor, context: Tensor) -> Tensor:
        hidden = self.embed(x, mask, context)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return hidden


class Gru(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.embed = _WindowEmbedding(shape)
        self.dropout = nn.Dropout(shape.dropout)
        self.gru = nn.GRU(shape.width, shape.width, shape.layers, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor, context: Tensor) -> Tensor:
        states, _ = self.gru(self.dropout(self.embed(x, mask, context)))
        return self.dropout(states[:, -1])


class Transformer(nn.Module):
    """Attention among the windows, read out at the last one."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.embed = _WindowEmbedding(shape)
        self.positions = nn.Parameter(0.02 * torch.randn(shape.windows, shape.width))
        self.layers = nn.Sequential()
        for _ in range(shape.layers):
            self.layers.append(
                nn.TransformerEncoderLayer(
                    shape.width, HEADS, 2 * shape.width, shape.dropout, batch_first=True, norm_first=True
                )
            )

    def forward(self, x: Tensor, mask: Tensor, context: Tensor) -> Tensor:
        return self.layers(self.embed(x, mask, context) + self.positions)[:, -1]


BACKBONES = {"mlp": Mlp, "resnet": ResidualMlp, "gru": Gru, "transformer": Transformer}


class _FlatEmbedding(nn.Module):
    """All windows side by side, with each static feature once."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.dynamic = shape.dynamic
        values = (shape.windows - 1) * shape.dynamic + shape.features
        self.linear = nn.Linear(2 * values + shape.context, shape.width)

    def forward(self, x: Tensor, mask: Tensor, context: Tensor) -> Tensor:
        earlier = [part[:, :-1, : self.dynamic].flatten(1) for part in (x, mask)]
        return self.linear(torch.cat([*earlier, x[:, -1], mask[:, -1], context], dim=1))


class _WindowEmbedding(nn.Module):
    """One vector for each window, from its values, its mask and the context."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.window = nn.Linear(2 * shape.features, shape.width)
        self.context = nn.Linear(shape.context, shape.width, bias=False)

    def forward(self, x: Tensor, mask: Tensor, context: Tensor) -> Tensor:
        return self.window(torch.cat([x, mask], dim=2)) + self.context(context)[:, None]
