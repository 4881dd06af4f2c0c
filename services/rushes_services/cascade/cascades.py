"""Runs a trained model's cascades, fetching each stage's features and scores from the services that make them."""

from collections.abc import Callable, Sequence

import numpy as np

from rushes.detect.features import Feature
from rushes.learn import plan
from rushes.learn.arrays import blocks
from rushes.types.arrays import Floats, Indices
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.peers import features
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits
from rushes_services.wire import messages


def run_cascades(
    app: AppContext,
    key: str,
    keyframes: Sequence[str],
    embeddings: Floats,
    known: Floats | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> Floats:
    """Return each keyframe's scores. `known` has those of the encoder's stage, if the pipeline has computed them."""
    model = app.model_store.without_classifiers(key)

    def describe(feature: Feature, rows: Indices) -> Floats:
        if feature.kind == "encoder":
            return embeddings[rows]
        return features.ask(app, feature, [keyframes[row] for row in rows], lambda share: checkpoint())

    def score(number: int, rows: Indices) -> Floats:
        matrices = [messages.matrix(describe(feature, rows)) for feature in model.stages[number].features]
        request = stages_pb2.ScoreFeaturesRequest(model=key, stage=number, features=matrices)
        with app.peers.call("agsda") as channel:
            return messages.rows(stages_pb2_grpc.AgsdaStub(channel).ScoreFeatures(request, timeout=600).scores)

    def ask(number: int, rows: Indices) -> Floats:
        if not model.stages[number].on_embeddings:
            batch_size = features.BATCH_SIZE
        elif known is None:
            batch_size = limits.rows_in_a_message(embeddings.shape[1])
        else:
            return known[rows]
        return np.concatenate([score(number, rows[batch]) for batch in blocks(len(rows), batch_size)])

    return plan.run(model.plans, len(keyframes), ask)
