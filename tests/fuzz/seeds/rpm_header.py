from tests.support.packages import RPM_TAGS, rpm_header


def seeds():
    whole = rpm_header(RPM_TAGS)
    return [whole[:size] for size in range(0, len(whole), 40)] + [whole]
