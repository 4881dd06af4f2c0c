import pytest

from rushes.errors import PermissionDeniedError
from rushes_services.platform.access import Access
from rushes_services.platform.callers import Role, viewing_token
from rushes_services.platform.settings import Tokens

READER = "r" * 20


@pytest.mark.parametrize("method", ["CreateBin", "ChangeBin", "DeleteBin", "SaveSearchInput"])
def test_the_cookies_token_reads_but_cannot_store_what_a_reader_can(method):
    access = Access(Tokens(reader=[READER]), owner_token="owner", service_token="service")
    cookie = f"Bearer {viewing_token(READER)}"
    assert access.admit(method, f"Bearer {READER}").role is access.admit("GetKeyframe", cookie).role is Role.READER
    with pytest.raises(PermissionDeniedError, match="can only read"):
        access.admit(method, cookie)
