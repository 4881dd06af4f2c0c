"""Opens the search index that the settings name."""

from rushes.store.catalog import Catalog
from rushes.store.index.lance.tables import LanceTables
from rushes.store.index.opensearch.cluster import Cluster, ClusterAccess
from rushes.store.index.opensearch.documents import Layout
from rushes.store.index.opensearch.tables import OpenSearchTables
from rushes.store.index.tables import Tables
from rushes.store.s3 import S3Access
from rushes_services.platform.settings import Settings


def open_tables(settings: Settings, s3: S3Access, catalog: Catalog) -> Tables:
    opensearch = settings.opensearch
    if not opensearch.hosts:
        location = settings.index or str(settings.data / "index")
        return LanceTables(location, s3, catalog.database.exclusively, settings.index_memory)
    access = ClusterAccess(
        opensearch.hosts,
        opensearch.username,
        opensearch.password.get_secret_value(),
        ca_file=opensearch.ca_file,
        cert_file=opensearch.cert_file,
        key_file=opensearch.key_file,
    )

    def prefix() -> str:
        """Name the library too, so that two which share a cluster never meet."""
        return f"{opensearch.prefix}.{catalog.activity.library_id()}"

    layout = Layout(opensearch.shards, opensearch.replicas)
    return OpenSearchTables(Cluster(access), prefix, layout, opensearch.search_width)
