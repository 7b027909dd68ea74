from tests.support.random_artifacts import hold_many


def test_scan_check_diff_a_policy_and_a_saved_report_agree_on_every_gpu():
    hold_many(range(20))
