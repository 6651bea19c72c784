"""The dependencies must have wheels on the platforms that the tests do not run on."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.mark.parametrize(
    ("machine", "name", "last_with_wheel", "first_without"),
    [
        ("x86_64", "onnxruntime", "1.23.0", "1.24.0"),
        ("arm64", "onnxruntime", "1.23.0", "1.24.0"),
        ("x86_64", "bcrypt", "5.0.0", "5.1.0"),
    ],
)
def test_macos_13_is_held_to_versions_that_have_a_wheel(machine, name, last_with_wheel, first_without):
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    [versions] = [
        requirement.specifier
        for requirement in map(Requirement, PROJECT["dependencies"])
        if requirement.name == name and (not requirement.marker or requirement.marker.evaluate(mac))
    ]
    assert last_with_wheel in versions
    assert first_without not in versions
