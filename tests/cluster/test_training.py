from concurrent.futures import ThreadPoolExecutor

from rushes import Label
from rushes.v1.detectors_pb2 import Job, TrainingRecipe
from tests.footage import CAR, stills
from tests.programs import eventually


def test_a_detector_is_swapped_in_under_queries_though_its_trainer_is_killed(cluster, tmp_path):
    client, photos = cluster.client, stills(tmp_path)
    ids = {name: [client.upload(path, profile="fast").video.id for path in photos[name]] for name in list(photos)[:3]}
    for video in (video for videos in ids.values() for video in videos):
        cluster.finished(video)

    def train(shown, **recipe):
        labels = [Label(video=video, concept="take one") for video in ids[shown][::2]]
        return client.train_concepts(labels, recipe=TrainingRecipe(**recipe)).number

    def best():
        return frozenset(hit.video_id for hit in client.search(concept="take one", rank_all=True, limit=5))

    assert client.wait_for_job(train("rabbit")).state == Job.STATE_DONE
    second = train("driver", stages=["encoder", "sift-rgb"], combiner="late-fusion")
    eventually(lambda: next(client.jobs()).step != "Waiting")
    cluster.kill_and_restart("agsda").wait_until_serving()
    with ThreadPoolExecutor() as pool:
        job, answers = pool.submit(client.wait_for_job, second), [best()]
        while not job.done():
            answers.append(best())
    assert job.result().state == Job.STATE_DONE
    assert list(dict.fromkeys([*answers, best()])) == [set(ids["rabbit"]), set(ids["driver"])]

    upload = cluster.finished(client.upload(CAR).video.id)
    assert upload.id in [hit.video_id for hit in client.search(concept="take one")]

    wrong = [Label(video=video, absent=True) for video in (upload.id, ids["driver"][1])]
    with ThreadPoolExecutor() as pool:
        overlapping = list(pool.map(lambda label: client.teach("take one", [label]).number, wrong))
    assert [client.wait_for_job(number).state for number in overlapping] == [Job.STATE_DONE] * 2
    client.rename_detector("take one", "take two")
    assert {label.video for label in client.labels("take two") if label.absent} == {label.video for label in wrong}
    assert not {label.video for label in wrong} & {hit.video_id for hit in client.search(concept="take two")}

    for detector in client.delete_detector("take two"):
        cluster.app.catalog.garbage.expedite_deletion(f"detectors/{detector.model}")
    cluster.app.blobs.delete_folder("codebooks")
