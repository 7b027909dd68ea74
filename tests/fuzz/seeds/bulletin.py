from tests.support.bulletins import TOOLKIT, bulletin, flaw


def seeds():
    yield bulletin(flaw("CVE-1", "nvJPEG and nvdisam", (TOOLKIT, "v12.4U1"), ("nvJPEG", "nvJPEG 25.03"))).encode()
    yield bulletin(flaw("CVE-2", "Nsight", (TOOLKIT, "13.1", "Windows"), ("nvTIFF Library", "0.7.x"))).encode()
