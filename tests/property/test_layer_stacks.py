from tests.support.layer_stacks import compare_with_umoci


def test_random_layer_stacks_merge_as_umoci_unpacks_them():
    assert compare_with_umoci(range(40)) >= 20
