"""The deep graph filter network (DGFN) in torch-geometric, and its export to ONNX."""

from itertools import pairwise

import onnx
import torch
from torch import Tensor, nn
from torch_geometric.nn import TAGConv, global_mean_pool

from buildings.shape.features import FEATURES
from buildings.shape.model import SHAPES

HOPS = 2


class Network(nn.Module):
    """Each side is a node, joined to its two neighbours. TAGConv layers, a mean, a classifier."""

    def __init__(self, layers: int, width: int) -> None:
        super().__init__()
        self.standardise = nn.BatchNorm1d(len(FEATURES), affine=False)
        # Every node has two neighbours, so their mean is the normalised adjacency's product.
        self.filters = nn.ModuleList(
            TAGConv(*sizes, K=HOPS, bias=False, normalize=False, aggr="mean")
            for sizes in pairwise([len(FEATURES), *[width] * layers])
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(layers))
        self.classifier = nn.Linear(width, len(SHAPES))

    def forward(self, sides: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
        """Give logits and embeddings, from all outlines' sides in a row and each one's count."""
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
