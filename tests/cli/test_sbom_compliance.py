"""The fields that BSI TR-03183-2 and CISA's minimum elements ask for, in CycloneDX and SPDX 3."""
import hashlib

import pytest

from tests.support.build import extension, wheel, write
from tests.support.nvidia import cudart
from tests.support.reports import EPOCH, Bom, debian_root_with, full_image, full_wheel, sbom
from tests.support.run import cuvet

AUTHOR = "Example <sbom@example.org>"


def bsi(record):
    return {each["name"].rpartition(":")[2]: each["value"] for each in record["properties"] if "bsi:" in each["name"]}


@pytest.mark.parametrize("author, entity", [
    (AUTHOR, {"name": "Example", "contact": [{"email": "sbom@example.org"}]}),
    ("Example <https://example.org>", {"name": "Example", "url": ["https://example.org"]}),
])
def test_the_author_is_given_with_an_address(author, entity):
    metadata = sbom("cyclonedx", wheel({}), "--author", author)["metadata"]
    assert metadata["manufacturer"] == entity and metadata["authors"][0]["name"] == "Example"
    assert any("Organization: Example" in each
               for each in sbom("spdx", wheel({}), "--author", author)["creationInfo"]["creators"])


def test_without_an_author_none_is_invented_and_the_limits_are_stated():
    document = sbom("cyclonedx", wheel({}))
    assert not {"authors", "manufacturer"} & set(document["metadata"])
    assert document["metadata"]["lifecycles"] == [{"phase": "post-build"}]
    assert "npm" in Bom(document).facts(Bom(document)["demo"])["not_catalogued"][0]


def test_a_merge_names_the_author_once_and_leaves_completeness_to_the_other_tool():
    write("bom.json", '{"bomFormat": "CycloneDX", "specVersion": "1.6"}')
    for _ in range(2):
        document = sbom("cyclonedx", wheel({}), "--author", AUTHOR, "--merge", "bom.json",
                        "--report=cyclonedx=bom.json")
    assert len(document["metadata"]["authors"]) == 1
    assert "compositions" not in document and "not_catalogued" not in str(document)


def test_a_file_has_its_name_its_kind_and_its_sha_512():
    path = wheel({"demo/a b.so": cudart("12.8")})
    bom = Bom(sbom("cyclonedx", path))
    assert bsi(bom["demo"]) == {"filename": path.name, "executable": "non-executable", "archive": "archive",
                                "structured": "structured"}
    assert bsi(bom["demo/a b.so"]) == {"filename": "a b.so", "executable": "executable", "archive": "no archive",
                                       "structured": "unstructured"}
    assert bom["demo/a b.so"]["externalReferences"] == [{"type": "distribution", "url": "a%20b.so", "hashes": [
        {"alg": "SHA-512", "content": hashlib.sha512(cudart("12.8")).hexdigest()}]}]


def test_nvidia_s_components_have_a_creator_and_a_licence():
    record = Bom(sbom("cyclonedx", write("a.so", cudart("12.8"))))["cudart"]
    assert record["manufacturer"]["name"] == "NVIDIA" and record["manufacturer"]["url"] and record["supplier"]
    assert record["licenses"] == [{"license": {"name": "LicenseRef-NVIDIA-Proprietary",
                                               "acknowledgement": "concluded"}}]


def test_what_needs_something_outside_or_was_not_read_is_incomplete():
    assert Bom(sbom("cyclonedx", full_wheel())).completeness()["demo/_C.so"] == "incomplete"
    damaged = wheel({"demo/_C.so": extension(units=["80"])[:5000]})
    assert Bom(sbom("cyclonedx", damaged, code=3)).completeness()["demo"] == "incomplete"


class Graph:
    def __init__(self, document):
        self.all = document["@graph"]
        self.nodes = {each.get("spdxId") or each["@id"]: each for each in self.all}
        assert len(self.nodes) == len(self.all), "an id repeats"

    def typed(self, kind):
        return [each for each in self.all if each["type"] == kind]

    def name(self, key):
        node = {"name": key} if key.endswith("Element") else self.nodes[key]
        return node.get("name") or node["simplelicensing_licenseExpression"]

    def related(self, kind):
        return {(self.name(each["from"]), self.name(to), each.get("completeness"))
                for each in self.typed("Relationship") for to in each["to"] if each["relationshipType"] == kind}


def test_spdx_3_has_the_links_and_facts_of_spdx_2():
    path = full_image()
    graph, bom = Graph(sbom("spdx3", path)), Bom(sbom("spdx", path))
    kinds = {"CONTAINS": "contains", "STATIC_LINK": "hasStaticLink", "DYNAMIC_LINK": "hasDynamicLink"}
    assert {(one, kind, other) for kind in kinds for one, other, _ in graph.related(kinds[kind])} == bom.links()
    assert sorted(f"{each['extension_cdxPropName']}={each['extension_cdxPropValue']}" for node in graph.all
                  for extension in node.get("extension", []) for each in extension["extension_cdxProperty"]) == \
        sorted(each["comment"] for record in bom.records.values() for each in record.get("annotations", []))


def test_spdx_3_has_the_author_the_file_the_licence_and_the_completeness():
    path = wheel({}, metadata="License: MIT\n", requires=["absent"])
    graph = Graph(sbom("spdx3", path, debian_root_with(tool="Depends: libc6", libc6=""), "--author", AUTHOR))
    [creation], [file] = graph.typed("CreationInfo"), graph.typed("software_File")
    assert graph.nodes[creation["createdBy"][0]]["externalIdentifier"][0]["identifier"] == "sbom@example.org"
    assert graph.related("hasDistributionArtifact") == {("demo", path.name, None)}
    assert file["verifiedUsing"][1]["hashValue"] == hashlib.sha512(path.read_bytes()).hexdigest()
    assert graph.related("hasConcludedLicense") == graph.related("hasDeclaredLicense") == {("demo", "MIT", None)}
    assert graph.related("dependsOn") >= {("tool", "libc6", "complete"), ("libc6", "NoneElement", "complete"),
                                          ("demo", "NoAssertionElement", "incomplete")}


def test_spdx_3_is_not_merged_into():
    result = cuvet("scan", wheel({}), "--format", "spdx3", "--merge", write("theirs.json", "{}"), env=EPOCH, code=2)
    assert "--merge needs --format spdx or cyclonedx" in result.err
