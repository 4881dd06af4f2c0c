"""A catalogue, webhooks and a backup, over Kafka, PostgreSQL and S3."""

from tests.cards import put
from tests.footage import CAR
from tests.programs import eventually, rushes


def test_a_tape_joins_its_file_the_mam_is_told_and_a_laptop_restores_the_clusters_backup(cluster, mam, tmp_path):
    cluster.client.import_table(put(tmp_path / "tapes.csv", "House ID,Title\nT-1,Driving\nT-2,Fair"))
    record, _ = cluster.client.videos()
    cluster.client.upload(CAR, name="T-1.mp4", profile="fast")
    ready = eventually(lambda: [event for event in mam.events if event["video"].get("id") == record.id])[0]
    assert (ready["type"], ready["video"]["metadata"]["title"]) == ("video.ready", "Driving")

    stores = {name: value for name, value in cluster.variables.items() if name.startswith("RUSHES_S3_")}
    place = f"s3://{cluster.bucket}/backups/1"
    rushes("--data", tmp_path / "pod", "backup", place, env=cluster.variables)
    rushes("--data", tmp_path / "laptop", "restore", place, env=stores)
    hit, *_ = rushes("--data", tmp_path / "laptop", "search", "a man in a car", "--json").lines
    assert (hit["video_id"], hit["title"]) == (record.id, "Driving")
    assert cluster.client.report().HasField("backup_time")
