from tests.support.odd_zips import compare_with_zipfile


def test_odd_zips_are_read_as_pythons_zipfile_reads_them():
    assert compare_with_zipfile(range(300)) >= 300
