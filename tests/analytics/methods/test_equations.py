"""Small cases worked by hand from the AD-GNN paper's equations, whose numbers the names give."""

from math import exp, log, sqrt, tanh

import pytest
import torch
from torch import nn, tensor

from voxtrail_analytics.methods import graphs
from voxtrail_analytics.methods.clippo import ClippoSettings, Twin, contrastive_loss
from voxtrail_analytics.methods.fusion import CrossNetwork
from voxtrail_analytics.methods.networks import both_ways

ALL = torch.ones(1, 3, dtype=torch.bool)
CHAIN = tensor([[[0.0, 1, 0], [0, 0, 1], [0, 0, 0]]])  # 0 -> 1 -> 2


def same(found, expected):
    torch.testing.assert_close(found, tensor(expected, dtype=found.dtype), atol=1e-5, rtol=0)


def sigmoid(x):
    return 1 / (1 + exp(-x))


def test_the_bilstm_is_pytorch_s_own_on_each_row_without_its_padding():
    lstm, steps = nn.LSTM(3, 2, batch_first=True, bidirectional=True), torch.rand(3, 5, 3)
    lengths = [2, 5, 1]
    found = both_ways(lstm, steps, torch.arange(5) < tensor(lengths)[:, None])
    alone = [lstm(row[:length])[0] for row, length in zip(steps, lengths, strict=True)]
    expected = nn.utils.rnn.pad_sequence(alone, batch_first=True)
    torch.testing.assert_close(found, expected)
    slopes = (torch.autograd.grad(each.sum(), [*lstm.parameters()]) for each in (found, expected))
    torch.testing.assert_close(*slopes)


def test_1_and_2_the_dynamic_graph_keeps_weighted_cosines_over_the_threshold():
    # Weighted, the nodes are (3, 4), (4, 3) and (0, 5), with cosines 24/25, 20/25 and 15/25.
    nodes, weight = tensor([[[3.0, 2], [4, 1.5], [0, 2.5]]]), tensor([1.0, 2])
    same(graphs.dynamic_graph(nodes, weight, 0.95, ALL), [[[1, 0.96, 0], [0.96, 1, 0], [0, 0, 1]]])
    same(graphs.dynamic_graph(nodes, weight, 0.7, ALL)[0, 2], [0.8, 0, 1])


def test_3_the_fused_graph_mixes_the_two_normalised_graphs():
    dynamic = tensor([[[1.0, 0, 1], [0, 1, 0], [1, 0, 3]]])
    edge = 0.25 / sqrt(1 * 2)  # the chain's degrees are 1, 2 and 1
    expected = [[0.375, edge, 0.375], [edge, 0.75, edge], [0.1875, edge, 0.5625]]
    same(graphs.fused_graph(CHAIN, dynamic, 0.25), [expected])


def test_4_and_5_graphsage_joins_a_node_with_the_mean_of_its_neighbours():
    layer = graphs.GraphSage(1)
    layer.combine.weight.data = tensor([[2.0, -1]])
    # The neighbours' means are 2, (5 + 0.5) / 2 and 2; the last sum is negative.
    same(layer(tensor([[[5.0], [2], [0.5]]]), CHAIN), [[[8], [1.25], [0]]])


def test_4_graphsage_s_lstm_reads_the_sampled_neighbours_and_no_other_node():
    torch.manual_seed(0)
    layer, nodes = graphs.GraphSage(2, sampled=3).eval(), torch.rand(1, 3, 2)
    layer.combine.weight.data = tensor([[0.0, 0, 1, 0], [0, 0, -1, 0]])
    first, _ = layer.lstm(nodes[0, 1:2])
    middle, _ = layer.lstm(nodes[0, 2:], layer.lstm(nodes[0, :1]))
    found = layer(nodes, CHAIN)[0] @ tensor([1.0, -1])
    same(found, [first[0, 0].item(), middle[0, 0].item(), first[0, 0].item()])


def test_6_to_10_ggnn_gates_the_messages_of_both_directions():
    layer = graphs.Ggnn(1)
    layer.bias.data = tensor([0.1, -0.1])
    for k, (w, u) in enumerate([([1.0, 0], 0.5), ([0.0, 1], -1.0), ([0.5, 0.25], 2.0)]):
        layer.w[k].weight.data, layer.u[k].weight.data = tensor([w]), tensor([[u]])
    # Node 1 holds 0.2. It hears 1 + 0.1 along the edge in, and -1 - 0.1 along the edge out.
    reset, update = sigmoid(1.1 + 0.5 * 0.2), sigmoid(-1.1 - 0.2)
    candidate = tanh(0.5 * 1.1 - 0.25 * 1.1 + 2 * reset * 0.2)
    found = layer(tensor([[[1.0], [0.2], [-1]]]), CHAIN)
    same(found[0, 1], [(1 - update) * 0.2 + update * candidate])


@pytest.mark.parametrize("padding", [0, 2])
def test_12_the_graph_loss_has_three_terms_and_ignores_padding(padding):
    nodes, graph = torch.full((1, 2 + padding, 2), 7.0), torch.zeros(1, 2 + padding, 2 + padding)
    nodes[0, :2], graph[0, :2, :2] = tensor([[1.0, 0], [3, 1]]), tensor([[1, 0.5], [0.5, 1]])
    mask = (torch.arange(2 + padding) < 2)[None]
    # The trace is 0.5 * |(1, 0) - (3, 1)|^2, both degrees are 1.5, and the squares sum to 2.5.
    expected = 0.1 / 4 * 0.5 * 5 - 0.2 / 2 * 2 * log(1.5) + 0.3 / 4 * 2.5
    same(graphs.graph_loss(nodes, graph, mask, 0.1, 0.2, 0.3), [expected])


def test_the_cross_network_multiplies_every_layer_by_the_input():
    cross = CrossNetwork(2, 2)
    cross.weights.data, cross.biases.data = tensor([[1, 0.5], [-1, 1]]), tensor([[0.5, 0], [0, 1]])
    # (1, 2) * 2 + (0.5, 0) + (1, 2) = (3.5, 6); then (1, 2) * 2.5 + (0, 1) + (3.5, 6).
    same(cross(tensor([[1.0, 2]])), [[6, 12]])


REAL, SYNTHETIC = tensor([[2.0, 0], [0, 5]]), tensor([[3.0, 4], [0, 1]])
# The cosines are [[0.6, 0], [0.8, 1]], and e^t doubles them.
ROWS = -log(sigmoid(1.2 - 0)) - log(sigmoid(2 - 1.6))
COLUMNS = -log(sigmoid(1.2 - 1.6)) - log(sigmoid(2 - 0))


def test_14_the_contrastive_loss_is_the_mean_of_both_directions():
    same(contrastive_loss(REAL, SYNTHETIC, tensor(log(2))), (ROWS + COLUMNS) / 4)


def test_15_the_whole_loss_weighs_the_contrast_and_both_classifications():
    encoder = nn.Identity()
    encoder.width = 2
    weights = {"contrastive_weight": 2, "real_weight": 3, "synthetic_weight": 5}
    model = Twin(encoder, ClippoSettings(width=2, **weights), classes=2)
    model.embed, model.classify, model.temperature.data = encoder, encoder, tensor(log(2))
    real, synthetic = -log(sigmoid(2) * sigmoid(5)) / 2, -log(sigmoid(-1) * sigmoid(1)) / 2
    expected = 2 * (ROWS + COLUMNS) / 4 + 3 * real + 5 * synthetic
    same(model.loss(REAL, SYNTHETIC, tensor([0, 1])), expected)
