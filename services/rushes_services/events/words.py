"""Asks the mapper for what an event's words are scored with."""

import numpy as np

from rushes.errors import InvalidArgumentError, ModelError
from rushes.events.model import EventModel
from rushes.events.training import ReferenceBank
from rushes.events.zero_shot import ZeroShotScorer
from rushes.types.events import EventSpec
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.peers import features
from rushes_services.peers.concepts import embedded_concepts
from rushes_services.pipeline.context import AppContext
from rushes_services.wire import briefs, messages


def described_model(app: AppContext, name: str, brief: EventSpec, bank: ReferenceBank) -> EventModel:
    """Return the model of an event that goes by its words alone."""
    words = zero_shot_scorer(app, brief)
    if brief.route == "fused" and not (brief.concepts or brief.terms):  # What a person chose or taught is trusted.
        words = words.weighed_by_trust(bank.vectors, app.calibration.events)
    return EventModel((name,), (words,), bank.vectors, None, None, np.array([np.inf]))


def zero_shot_scorer(app: AppContext, brief: EventSpec) -> ZeroShotScorer:
    try:
        with app.peers.call("mapper") as channel:
            request = stages_pb2.MapEventRequest(brief=briefs.message(brief))
            mapped = stages_pb2_grpc.MapperStub(channel).MapEvent(request, timeout=features.TIMEOUT_SECONDS)
    except ModelError as error:  # To wait for it would hold up every later job.
        raise InvalidArgumentError(str(error)) from error
    vector, concepts = messages.vectors([mapped.embedding])[0], [weighted.concept for weighted in mapped.concepts]
    return ZeroShotScorer(
        vector=vector,
        concepts=tuple(concept.name for concept in concepts),
        concept_vectors=messages.vectors([concept.embedding for concept in concepts]).reshape(-1, len(vector)),
        thresholds=np.array([concept.bar for concept in concepts], np.float32),
        weights=np.array([weighted.weight for weighted in mapped.concepts]),
        distance=brief.distance,
        share=brief.share,
    )


def reference_bank(app: AppContext) -> ReferenceBank:
    built_in = [concept for concept in embedded_concepts(app) if concept.yardstick]
    return ReferenceBank(
        [concept.name for concept in built_in], messages.vectors([concept.embedding for concept in built_in])
    )
