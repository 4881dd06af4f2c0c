import io
from contextlib import suppress

from PIL import Image

from rushes import View
from rushes.errors import UnavailableError
from tests.footage import poster, scene, set_in, write
from tests.programs import eventually


def test_an_object_and_scenes_are_found_by_a_pod_that_came_after_the_indexing(cluster, tmp_path):
    path = write(tmp_path / "a.mp4", scene("bunny", 60), set_in(scene("car", 75), poster(), range(10, 70)))
    video = cluster.finished(cluster.client.upload(path).video.id)
    assert [one.start for one in cluster.client.outline(video.id).scenes] == [0, 2.4]
    cluster.kill_and_restart("handcrafted").wait_until_serving()
    Image.fromarray(poster()).save(png := io.BytesIO(), "PNG")
    (hit,) = eventually(lambda: found(cluster, png.getvalue()))
    assert (hit.video_id, hit.start, hit.end) == (video.id, 2.8, 5.2)


def found(cluster, image):
    with suppress(UnavailableError):
        return cluster.client.find(View(image=image))
