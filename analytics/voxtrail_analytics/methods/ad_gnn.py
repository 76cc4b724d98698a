"""AD-GNN: word vectors into a BiLSTM, then a graph network over the words."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field, FilePath, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from voxtrail_analytics.methods import graphs
from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.encoders import BERT, WordsInContext
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.networks import OnFeatures, both_ways, padded, perceptron
from voxtrail_analytics.methods.parsing import Parser
from voxtrail_analytics.methods.training import Training
from voxtrail_analytics.methods.vectors import WordVectors


class AdGnnSettings(Training):
    vectors: FilePath | None = None
    """GloVe or word2vec. Without a file, the backbone's static embeddings stand in."""
    bert: bool = True
    """Adds each word's vector in context, from the frozen backbone."""
    backbone: str = BERT
    parser: str = "en_core_web_sm"
    """A spaCy model, by name or folder."""
    graph: Literal["dependency", "dynamic", "fused"] = "fused"
    gnn: Literal["graphsage", "ggnn", "none"] = "graphsage"
    layers: int = Field(default=2, ge=1, le=16)
    sampled_neighbours: PositiveInt | None = None
    """GraphSAGE runs an LSTM over this many neighbours, in place of the mean of all."""
    width: int = Field(default=300, ge=2, le=4096, multiple_of=2)
    dropout: float = Field(default=0.3, ge=0, lt=1)
    threshold: float = Field(default=0.95, ge=0, lt=1)
    """Epsilon: the least similarity that makes an edge of the dynamic graph."""
    dependency_share: float = Field(default=0.5, ge=0, le=1)
    """Lambda: the dependency graph's weight in the fused one."""
    smoothness: NonNegativeFloat = 0.1
    connectivity: NonNegativeFloat = 0.1
    sparsity: NonNegativeFloat = 0.3
    max_words: PositiveInt = 1000
    """Later words are left out, since a graph's memory grows with the square of its words."""


class Text(NamedTuple):
    words: np.ndarray  # words x features
    edges: np.ndarray  # edges x (from, to)


class TextReader:
    def __init__(self, settings: AdGnnSettings, context: Context) -> None:
        self._settings, self._context = settings, context
        self._vectors = WordVectors(settings.vectors, settings.backbone, context)
        self._bert = WordsInContext(settings.backbone, context)
        self._parser = None if settings.graph == "dynamic" else Parser(settings.parser, context)

    def __call__(self, samples: Sequence[Sample]) -> list[Text]:
        most = self._settings.max_words
        if any(len(sample.words) > most for sample in samples):
            self._context.note(
                f"Only the first {most:,} words of a transcript are read (max_words)."
            )
        texts = [sample.words[:most] for sample in samples]
        words = self._vectors.for_each(texts)
        if self._settings.bert:
            words = [np.hstack(both) for both in zip(words, self._bert(texts), strict=True)]
        edges = self._parser(samples) if self._parser else [np.empty((0, 2), int)] * len(samples)
        return [Text(w, e[(e < most).all(axis=1)]) for w, e in zip(words, edges, strict=True)]


class TextGraph(nn.Module):
    """Texts in; a vector for each, and the graph regularisation loss, out."""

    def __init__(self, inputs: int, settings: AdGnnSettings) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(inputs, width // 2, batch_first=True, bidirectional=True)
        self.similarity = nn.Parameter(torch.ones(width))
        self.layers = nn.ModuleList()
        if settings.gnn == "ggnn":  # whose steps share their weights
            self.layers += [graphs.Ggnn(width)] * settings.layers
        elif settings.gnn == "graphsage":
            sampled = settings.sampled_neighbours
            self.layers += [graphs.GraphSage(width, sampled) for _ in range(settings.layers)]

    def forward(self, texts: Sequence[Text]) -> tuple[Tensor, Tensor]:
        words, mask = padded([text.words for text in texts], self.similarity.device)
        # Edges are cosines over 0.95, which bfloat16 tells apart too coarsely.
        with torch.autocast(words.device.type, enabled=False):
            nodes = both_ways(self.lstm, words, mask)
            graph, penalty = self._graph(texts, nodes, mask)
            for layer in self.layers:
                nodes = layer(self.dropout(nodes), graph)
        return (nodes * mask[..., None]).sum(1) / mask.sum(1, keepdim=True), penalty

    def _graph(self, texts: Sequence[Text], nodes: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        settings = self.settings
        dependency = nodes.new_zeros(*mask.shape, mask.shape[1])
        for row, text in enumerate(texts):
            dependency[row, text.edges[:, 0], text.edges[:, 1]] = 1
        if settings.graph == "dependency":
            return dependency, nodes.new_zeros(())
        graph = graphs.dynamic_graph(nodes, self.similarity, settings.threshold, mask)
        weights = (settings.smoothness, settings.connectivity, settings.sparsity)
        penalty = graphs.graph_loss(nodes, graph, mask, *weights).mean()
        if settings.graph == "fused":
            graph = graphs.fused_graph(dependency, graph, settings.dependency_share)
        return graph, penalty


class _Network(nn.Module):
    def __init__(self, inputs: int, settings: AdGnnSettings, classes: int) -> None:
        super().__init__()
        self.text = TextGraph(inputs, settings)
        self.classify = perceptron(settings.width, settings.width, classes, settings.dropout)

    def forward(self, texts: Sequence[Text]) -> tuple[Tensor, Tensor]:
        vectors, penalty = self.text(texts)
        return self.classify(vectors), penalty


class AdGnn(OnFeatures[AdGnnSettings]):
    defaults = AdGnnSettings()

    def __init__(self, settings: AdGnnSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._read = TextReader(settings, context)

    def features(self, samples: Sequence[Sample]) -> list[Text]:
        return self._read(samples)

    def network(self, features: Sequence[Text]) -> nn.Module:
        return _Network(features[0].words.shape[1], self.settings, self.context.classes)
