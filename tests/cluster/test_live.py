"""A channel over Kafka, PostgreSQL and S3."""

from tests.feeds import BROADCAST, sending
from tests.footage import scene, write
from tests.programs import eventually


def test_a_spare_recorder_takes_a_channel_over_and_matches_are_raised_meanwhile(cluster, mam, tmp_path):
    client, file = cluster.client, write(tmp_path / "feed.ts", scene("bunny", 100), scene("car", 100), **BROADCAST)
    client.search("a cartoon rabbit", save_as="rabbits")
    (search,) = [each for each in client.saved_searches() if each.name == "rabbits"]
    eventually(lambda: client.channels()[0].state == "idle")
    video = client.start_channel("news")
    spare = cluster.start("recorder", spare=True)
    try:
        with sending(file, "-f", "mpegts", f"{cluster.settings['channels.news.url']}?pkt_size=1316", loops=-1):
            eventually(lambda: [each for each in cluster.read(cluster.topics.matches) if each.get("name") == "rabbits"])
            eventually(lambda: [each for each in mam.events if each.get("match", {}).get("name") == "rabbits"])
            spare.wait_until_serving()
            stored = client.video(video.id).duration
            cluster.servers["recorder"].process.kill()
            (gap,) = eventually(lambda: client.video(video.id).gaps)
            assert gap.start >= stored
            client.stop_recording(video.id)
            finished = cluster.finished(video.id)
        assert (list(finished.gaps), finished.recording.state, finished.error) == ([gap], "complete", "")
        assert client.search("a cartoon rabbit")[0].video_id == video.id
    finally:
        client.delete_saved_search(search.id)
        cluster.servers.pop("spare recorder").stop()
        cluster.kill_and_restart("recorder").wait_until_serving()
