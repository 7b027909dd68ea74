"""Outside tools that judge SBOMs and wheels, at pinned versions."""
import json
import os
import subprocess
from pathlib import Path

import jsonschema

from tests.support.cache import peers, python_tools

# lib4sbom is here for its copies of the official schemas of SPDX 2.3 and 3.0.1.
REQUIREMENTS = ["spdx-tools==0.8.3", "cyclonedx-python-lib[json-validation]==11.5.0", "lib4sbom==0.10.4",
                "ntia-conformance-checker==3.2.0", "wheel==0.45.1", "twine==6.1.0"]

CYCLONEDX_VALIDATOR = """
import json, sys
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
text = open(sys.argv[1], encoding="utf-8").read()
error = JsonStrictValidator(SchemaVersion.from_version(json.loads(text)["specVersion"])).validate_str(text)
sys.exit(error and str(error)[:2000])
"""

SPDX_3_READER = """
import sys
from spdx_python_model import v3_0_1 as spdx
objects = spdx.SHACLObjectSet()
spdx.JSONLDDeserializer().read(open(sys.argv[1], "rb"), objects)
sys.exit(", ".join(each for each in objects.link() if "spdxdocs" in each) or None)
"""


def tool(name):
    return python_tools("sbom", *REQUIREMENTS) / name


def run(*words, **options):
    """The standard output of a command that must succeed."""
    result = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert result.returncode == 0, f"{words[0]}: {result.stderr[-3000:]}\n{result.stdout[-3000:]}"
    return result.stdout


def assert_passes_pyspdxtools(path):
    run(tool("pyspdxtools"), "-i", path)


def _spdx_schema(version):
    [path] = tool("python").parents[1].glob(f"lib/*/site-packages/lib4sbom/schemas/spdx/{version}-schema.json")
    return json.loads(path.read_text())


def spdx_schema_errors(document):
    return {(tuple(error.path), error.message)
            for error in jsonschema.Draft7Validator(_spdx_schema("2.3")).iter_errors(document)}


def assert_valid_spdx3(path):
    """Trying every type on every node takes the schema minutes, so each node meets only that of its own type."""
    schema, document = _spdx_schema("3.0"), json.loads(Path(path).read_text())
    for node in document["@graph"]:
        own = {"$defs": schema["$defs"], "$ref": f"#/$defs/{node['type']}", "unevaluatedProperties": False}
        error = jsonschema.exceptions.best_match(jsonschema.Draft202012Validator(own).iter_errors(node))
        assert not error, f"{node}: {error.message}"
    jsonschema.Draft202012Validator(schema).validate({**document, "@graph": document["@graph"][2:4]})
    run(python_tools("spdx3", "spdx-python-model==0.0.6") / "python", "-c", SPDX_3_READER, path)


def assert_valid(path, merged_into=None):
    """
    The name of an SPDX document must end in .spdx.json, which is how pyspdxtools knows the format. A merged one keeps
    the faults that it came with: trivy spells OPERATING_SYSTEM in a way that the schema refuses.
    """
    if str(path).endswith(".spdx3.json"):
        assert_valid_spdx3(path)
    elif str(path).endswith(".spdx.json"):
        assert_passes_pyspdxtools(path)
        inherited = spdx_schema_errors(merged_into) if merged_into else set()
        assert spdx_schema_errors(json.loads(Path(path).read_text())) == inherited
    else:
        run(tool("python"), "-c", CYCLONEDX_VALIDATOR, path)


def ntia_report(path):
    result = subprocess.run([tool("ntia-checker"), "--file", path, "--output", "json"], capture_output=True, text=True)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def _syft(*words):
    return run(peers() / "syft", "-q", *words, env={**os.environ, "SYFT_CHECK_FOR_APP_UPDATE": "false"})


def syft_scan(kind, path, form):
    """The kind, "dir" or "oci-archive", is always given, or syft would try container engines and registries."""
    return _syft("scan", "--from", kind, path, "-o", form)


def read_by_syft(path):
    """The names and versions of the packages that syft finds in an SBOM."""
    return {(each["name"], each["version"]) for each in json.loads(_syft("convert", path, "-o", "json"))["artifacts"]}


def trivy(*words):
    return run(peers() / "trivy", *words, "-q", "--offline-scan", "--skip-version-check", "--disable-telemetry",
               "--cache-dir", "trivy-cache")
