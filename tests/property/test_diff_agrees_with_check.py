from tests.support.random_diffs import hold_diff_to_check


def test_diff_names_the_kernels_that_check_passed_and_now_fails():
    regressed = [hold_diff_to_check(seed) for seed in range(60)]
    assert any(regressed) and not all(regressed)
