"""The deep graph filter network (DGFN) in torch-geometric, and its export to ONNX."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch_geometric.nn import TAGConv, global_mean_pool

from buildings.shape.features import FEATURES
from buildings.shape.model import SHAPES
from core.arrays import Floats

HOPS = 2


def tagcn(inputs: int, outputs: int, hops: int = HOPS) -> TAGConv:
    # Every node has two neighbours, so their mean is the normalised adjacency's product.
    return TAGConv(inputs, outputs, K=hops, bias=False, normalize=False, aggr="mean")


class Network(nn.Module):
    """Each side is a node, joined to its two neighbours. Graph filters, a mean, a classifier.

    Only experiments change the filter or read fewer features, and `to_onnx` follows neither.
    """

    def __init__(
        self,
        layers: int,
        width: int,
        graph_filter: Callable[[int, int], nn.Module] = tagcn,
        features: int = len(FEATURES),
    ) -> None:
        super().__init__()
        self.standardise = nn.BatchNorm1d(features, affine=False)
        self.filters = nn.ModuleList(
            graph_filter(*sizes) for sizes in pairwise([features, *[width] * layers])
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(layers))
        self.classifier = nn.Linear(width, len(SHAPES))

    def forward(self, outlines: Sequence[Floats]) -> tuple[Tensor, Tensor]:
        """Give logits and embeddings, from each outline's (sides, 7) features."""
        sides = torch.from_numpy(np.concatenate(outlines))[:, : self.standardise.num_features]
        counts = torch.tensor(list(map(len, outlines)))
        owner = torch.repeat_interleave(counts)
        node, start = torch.arange(len(sides)), (counts.cumsum(0) - counts)[owner]
        following = start + (node - start + 1) % counts[owner]
        edges = torch.stack([torch.cat([node, following]), torch.cat([following, node])])
        signal = self.standardise(sides)
        for graph_filter, norm in zip(self.filters, self.norms, strict=True):
            signal = norm(graph_filter(signal, edges)).relu()
        pooled = global_mean_pool(signal, owner, len(counts))
        return self.classifier(pooled), nn.functional.normalize(pooled)


@torch.no_grad()
def to_onnx(network: Network) -> bytes:
    """Write the same function for (outlines, sides, 7) input.

    torch's own export keeps torch-geometric's scatters, which ONNX Runtime runs slowly. With
    equally many sides to each outline, a hop is only the sum of two gathers.
    """
    weights = {
        "mean": network.standardise.running_mean,
        "spread": _spread(network.standardise),
        "classes": network.classifier.weight.T,
        "priors": network.classifier.bias,
    }
    steps = ["centred = Sub(sides, mean)", "x0_0 = Div(centred, spread)"]
    for n, (graph_filter, norm) in enumerate(zip(network.filters, network.norms, strict=True)):
        gain = norm.weight / _spread(norm)
        taps = [tap.weight.T / 2**hop for hop, tap in enumerate(graph_filter.lins)]
        weights |= {f"w{n}": torch.cat(taps) * gain, f"b{n}": norm.bias - norm.running_mean * gain}
        steps += [_hop(f"x{n}_{hop}", f"x{n}_{hop + 1}") for hop in range(HOPS)]
        steps += [
            f"hops{n} = Concat<axis=2>({', '.join(f'x{n}_{hop}' for hop in range(HOPS + 1))})",
            f"filtered{n} = MatMul(hops{n}, w{n})",
            f"shifted{n} = Add(filtered{n}, b{n})",
            f"x{n + 1}_0 = Relu(shifted{n})",
        ]
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["": 18]>
        dgfn (float[outlines, count, {len(FEATURES)}] sides) => (
            float[outlines, {len(SHAPES)}] probabilities,
            float[outlines, {network.classifier.in_features}] embedding
        ) <int64[1] side_axis = {{1}}, int64 zero = {{0}}, int64 one = {{1}}> {{
            counts = Shape<start=1, end=2>(sides)
            end = Squeeze(counts)
            index = Range(zero, end, one)
            before = Sub(index, one)
            beyond = Add(index, one)
            after = Mod(beyond, end)
            {" ".join(steps)}
            pooled = ReduceMean<keepdims=0>(x{len(network.filters)}_0, side_axis)
            embedding = LpNormalization(pooled)
            logits = Gemm(pooled, classes, priors)
            probabilities = Softmax(logits)
        }}
    """)
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(value.detach().numpy(), name)
        for name, value in weights.items()
    )
    return model.SerializeToString()


def _hop(source: str, target: str) -> str:
    return f"""
        {source}_before = Gather<axis=1>({source}, before)
        {source}_after = Gather<axis=1>({source}, after)
        {target} = Add({source}_before, {source}_after)
    """


def _spread(norm: nn.BatchNorm1d) -> Tensor:
    return (norm.running_var + norm.eps).sqrt()
