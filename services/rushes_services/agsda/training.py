"""Runs one training job: fetches what `rushes.detect` needs, and stores the model that it makes."""

from functools import partial

import numpy as np
from safetensors.numpy import save
from threadpoolctl import threadpool_limits

from rushes.detect import report
from rushes.detect.examples import gather
from rushes.detect.features import ENCODER, Feature, needing_torch
from rushes.detect.model import NameScorer
from rushes.detect.training import train
from rushes.errors import InvalidArgumentError, ModelError
from rushes.features.handcrafted import CODEBOOK_PICTURES
from rushes.learn.arrays import Array, placed
from rushes.learn.kernel import KernelMachine
from rushes.machine import cores
from rushes.store.catalog.records import Job
from rushes.types.arrays import Floats
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.agsda.keyframes import KeyframeReader
from rushes_services.peers import features
from rushes_services.peers.concepts import embedded_concepts
from rushes_services.pipeline import trainings
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.jobs import Announce
from rushes_services.pipeline.model_store import REPORT
from rushes_services.wire import messages


class Training:
    """A training job for concepts. It also supplies the features of its examples, when `train` asks for them."""

    def __init__(self, app: AppContext, job: Job, announce: Announce) -> None:
        self._app, self._job, self._announce = app, job, announce
        self._spec = spec = app.model_store.training_spec(job.key)
        reader = KeyframeReader(app, partial(announce, "Reading the examples"))
        labelled = reader.labelled(spec.spans)
        spans, self._warnings = trainings.usable_labels(spec.spans, labelled)
        self._examples = gather(spans, labelled, reader.sample(), exhaustive=spec.exhaustive)
        self._embeddings = reader.embeddings(self._examples.keyframes)
        self._keyframes = [keyframe.name for keyframe in self._examples.keyframes]

    def run(self) -> None:
        app, job, names = self._app, self._job, self._names()
        try:
            with threadpool_limits(cores(), "blas"):
                trained = train(self._examples, names, self._spec.recipe, self)
        except ModelError as error:  # Uploads wait for a network that is away, but a recipe may have misspelt it.
            raise InvalidArgumentError(str(error)) from error
        self.announce("Storing the model")
        app.model_store.store(job.key, trained.model)
        held_out = [trained.held_out(column) for column in range(len(trained.model.concepts))]
        summaries = trainings.warned(trained.summaries(), self._warnings)
        summaries = trainings.compare_with_serving(app, job, summaries, held_out, self._place_of)
        app.model_store.write(job.key, REPORT, report.page(job.number, trained, summaries).encode())
        trainings.record_trained(app, job, summaries)

    def announce(self, step: str, progress: float = 0.0) -> None:
        self._announce(step, progress)

    def place(self, array: Floats) -> Array:
        return placed(array, self._app.settings.device)

    def describe(self, feature: Feature) -> tuple[Feature, Floats]:
        if feature.name == ENCODER:
            return feature, self._embeddings
        on_progress = partial(self.announce, f"Describing the examples with {feature.name}")
        if feature.kind == "handcrafted":
            on_progress(0)
            spread = self._keyframes[:: max(len(self._keyframes) // CODEBOOK_PICTURES, 1)]
            request = stages_pb2.PrepareFeatureRequest(name=feature.name, keyframes=spread)
            with self._app.peers.call("handcrafted") as channel:
                prepared = stages_pb2_grpc.HandcraftedStub(channel).PrepareFeature(
                    request, timeout=features.TIMEOUT_SECONDS
                )
            feature = Feature(prepared.name, prepared.fitted)
        return feature, features.ask(self._app, feature, self._keyframes, on_progress)

    def tune(self, feature: Feature, labels: Floats) -> tuple[Feature, KernelMachine, Floats]:
        with needing_torch():
            from rushes.features.networks import FineTunedNetwork

        network, read = FineTunedNetwork(feature.network, device=self._app.settings.device), 0

        def on_read(place: int) -> None:
            nonlocal read
            read += 1
            self.announce(f"Fine-tuning {feature.network}", min(read / (network.passes * len(labels)), 1))

        network.fit(features.Keyframes(self._app.blobs, self._keyframes, on_read), labels, self._examples.groups)
        tuned = Feature(feature.name, self._job.key)
        self._app.model_store.write(self._job.key, tuned.weights_file, save(network.weights_))
        return tuned, network.machine_, network.held_out_

    def _place_of(self, row: int) -> tuple[str, float]:
        keyframe = self._examples.keyframes[row]
        return keyframe.video_id, keyframe.start

    def _names(self) -> NameScorer:
        """Embed the concepts' names. A name alone is a poor prompt, so the mapper adds any description that it has."""
        vectors, concepts = [], self._examples.concepts
        with self._app.peers.call("mapper") as channel:
            mapper = stages_pb2_grpc.MapperStub(channel)
            for number, name in enumerate(concepts):
                self.announce("Reading the names", number / len(concepts))
                requests = (stages_pb2.MapTextRequest(text=text) for text in (name, f"a photo of {name}"))
                mapped = [mapper.MapText(request, timeout=features.TIMEOUT_SECONDS).embedding for request in requests]
                vectors.append(messages.vectors(mapped).sum(axis=0))
        reference_bank = messages.vectors(
            [concept.embedding for concept in embedded_concepts(self._app) if concept.yardstick]
        )
        return NameScorer(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), reference_bank.astype(np.float16))
