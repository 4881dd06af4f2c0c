from concurrent.futures import ThreadPoolExecutor

from rushes import Label
from rushes.v1.detectors_pb2 import Job
from tests.footage import scene, swaying, write
from tests.programs import eventually


def test_an_event_is_learnt_though_its_service_is_killed_and_a_match_reaches_kafka_and_the_stream(cluster, tmp_path):
    client, labels = cluster.client, []
    for seed in range(8):
        clip = write(tmp_path / f"{seed}.mp4", swaying(("across", "down")[seed % 2], 50, seed))
        labels.append(Label(video=client.upload(clip, profile="fast").video.id, event="nodding", absent=seed % 2 == 0))
    for label in labels:
        cluster.finished(label.video)
    number = client.train_events(labels).number
    eventually(lambda: next(client.jobs()).step != "Waiting")
    cluster.kill_and_restart("events").wait_until_serving()
    job = client.wait_for_job(number)
    assert (job.state, job.detectors[0].parts) == (Job.STATE_DONE, ["keyframes", "motion"])

    with ThreadPoolExecutor() as pool:
        streamed = pool.submit(next, client.matches(after=0))
        video = client.upload(
            write(tmp_path / "new.mp4", scene("bunny", 75), swaying("down", 100, 9)), profile="fast"
        ).video
        match = streamed.result(120)
    assert (match.name, match.hit.video_id, match.hit.start, match.hit.end) == ("nodding", video.id, 3, 7)
    assert eventually(lambda: [one for one in cluster.read(cluster.topics.matches) if one["id"] == match.id])
    cluster.finished(video.id)
    assert (video.id, 3) in [(hit.video_id, hit.start) for hit in client.search(event="nodding")]

    for detector in client.delete_detector("nodding", kind="event"):
        cluster.app.catalog.garbage.expedite_deletion(f"detectors/{detector.model}")
