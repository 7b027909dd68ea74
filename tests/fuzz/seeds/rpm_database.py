from tests.support.rpm_database import DATABASES, RPMS


def seeds():
    return [make(RPMS) for make in DATABASES.values()]
