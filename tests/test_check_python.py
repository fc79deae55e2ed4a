import pytest

from deploy.check_python import obstacle

GLIBC, MUSL, MAC = "x86_64-pc-linux-gnu", "x86_64-alpine-linux-musl", "x86_64-apple-darwin"


@pytest.mark.parametrize(
    ("python", "words"),
    [
        (((3, 10), "Linux", "x86_64", GLIBC), "3.11 to 3.14"),
        (((3, 15), "Linux", "x86_64", GLIBC), "3.11 to 3.14"),
        (((3, 12), "Linux", "x86_64", MUSL), "Alpine"),
        (((3, 14), "Darwin", "x86_64", MAC), "Intel Macs"),
    ],
)
def test_a_python_without_wheels_is_named(python, words):
    assert words in obstacle(*python)


def test_others_pass():
    assert obstacle((3, 14), "Linux", "x86_64", GLIBC) == ""
    assert obstacle((3, 13), "Darwin", "x86_64", MAC) == ""
    assert obstacle((3, 14), "Darwin", "arm64", "aarch64-apple-darwin") == ""
