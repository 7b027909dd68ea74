"""SPDX and CycloneDX say the same things. tests/conformance puts them before the official validators."""
import hashlib
import re
import shutil
import uuid

import pytest

from tests.support.build import calling, defining, extension, fatbin, library, tree, wheel, write
from tests.support.nvidia import cudart, ptxas, static_cudart
from tests.support.reports import (EPOCH, METADATA, ODD_NAMES, SITE, Bom, full_image, full_wheel, odd_tar,
                                   sbom)
from tests.support.run import cuvet

IMAGE = "example.org/acme/demo:1.0"


@pytest.fixture(params=["spdx", "cyclonedx"])
def form(request):
    return request.param


def digests(form, data):
    return {name: hashlib.new(name, data).hexdigest() for name in ["SHA1", "SHA256"] + ["SHA512"] * (form != "spdx")}


def serial(document):
    return uuid.UUID((document.get("serialNumber") or document["documentNamespace"])[-36:])


def test_a_wheel_is_its_package_with_hashes_files_and_links(form):
    path = full_wheel()
    bom = Bom(sbom(form, path))
    assert (bom.version(bom["demo"]), bom.identifiers(bom["demo"])) == ("1.0", ["pkg:pypi/demo@1.0"])
    assert bom.hashes(bom["demo"]) == digests(form, path.read_bytes())
    assert bom.hashes(bom["demo/libcore.so.1"]) == digests(form, library(defining("core"), soname="libcore.so.1"))
    assert bom.links() == {("demo", "CONTAINS", "demo/_C.so"), ("demo", "CONTAINS", "demo/libcore.so.1"),
                           ("demo/_C.so", "DYNAMIC_LINK", "demo/libcore.so.1")}


def test_cuda_facts_are_on_the_file_and_summed_up_on_the_artifact(form):
    bom = Bom(sbom(form, full_wheel(requires=["nvidia-cudnn-cu12>=9.5"])))
    for name in ("demo", "demo/_C.so"):
        facts = bom.facts(bom[name])
        assert [facts[key] for key in ("cuda:sass", "cuda:ptx", "cuda:ptx_isa", "floor:cudnn")] == [
            ["sm_80 sm_90a"], ["compute_90"], ["8.4"], ["9.5"]]
    assert "libcudnn_graph.so.9 libcudnn_graph.so.9" in facts["needs"]
    assert facts["cuda:imports"] == ["cudnnBackendPopulateCudaGraph@libcudnn_graph.so.9"]
    facts = bom.facts(bom["demo"])
    assert "sm_86" in facts["cuda:runs:native"][0].split() and "sm_75" in facts["cuda:runs:none"][0].split()
    assert facts["requires"] == ["nvidia-cudnn-cu12>=9.5"]


def test_an_image_has_layers_packages_and_only_the_files_that_matter(form):
    bom = Bom(sbom(form, full_image()))
    user = SITE + "demo/_C.so"
    assert bom.links() >= {
        (IMAGE, "CONTAINS", "layer-1"), (IMAGE, "CONTAINS", "debian"), (IMAGE, "CONTAINS", "extra"),
        ("layer-1", "CONTAINS", "libplain1"), ("layer-2", "CONTAINS", "demo"), ("layer-2", "CONTAINS", user),
        ("demo", "CONTAINS", user), ("extra", "CONTAINS", "srv/extra-2.0-py3-none-any.whl!/k.fatbin"),
        (user, "DYNAMIC_LINK", "libplain1"), ("cudart", "CONTAINS", "opt/renamed.so")}
    assert not bom.all_named("usr/lib/libplain.so.1.0") and not bom.all_named("usr/lib/libgone.so")
    assert re.fullmatch(r"pkg:oci/demo@sha256%3A[0-9a-f]{64}\?arch=amd64&repository_url=example.org%2Facme%2Fdemo"
                        r"&tag=1\.0", bom.identifiers(bom[IMAGE])[0])
    assert bom.facts(bom["layer-2"])["layer:step"] == ["RUN step 2"]
    assert bom.facts(bom["app/lib/beam-0.3.0/priv/libbeam.so"])["nif:module"] == ["Elixir.Demo"]


def test_a_component_is_listed_once_with_its_purl_and_evidence(form):
    bom = Bom(sbom(form, wheel({"demo/renamed.so": cudart("12.8"), "demo/user.so": library(static_cudart("12.8"))})))
    assert bom.identifiers(bom["cudart"]) == ["pkg:generic/cudart@12.8"]
    assert [each.split(": ")[0] for each in bom.facts(bom["cudart"])["evidence"]] == ["demo/renamed.so", "demo/user.so"]
    assert bom.links() >= {("demo", "CONTAINS", "cudart"), ("cudart", "CONTAINS", "demo/renamed.so"),
                           ("demo/user.so", "STATIC_LINK", "cudart")}


def test_no_part_of_the_toolkit_has_the_cpe_of_the_whole(form):
    bom = Bom(sbom(form, write("tool", ptxas("12.8.93"))))
    assert bom.identifiers(bom["ptxas"]) == ["pkg:generic/ptxas@12.8.93"]


def test_a_version_that_is_not_proved_is_not_given(form):
    bom = Bom(sbom(form, write("a.so", library('const char *mark = "/cudart.shm";'))))
    assert bom.version(bom["cudart"]) is None and bom.identifiers(bom["cudart"]) == ["pkg:generic/cudart"]


def test_a_dynamic_link_is_not_guessed(form):
    core = library(defining("core"), soname="libcore.so")
    user = library(calling("core"), links=[core])
    files = {"a/libcore.so": core, "a/user.so": user, "b/libcore.so": core + b"\0", "c/user.so": user + b"\0",
             "c/arm.so": library(machine="aarch64", links=[library(machine="aarch64", soname="libcore.so")])}
    links = Bom(sbom(form, tree("dir", files))).links()
    assert {link for link in links if link[1] == "DYNAMIC_LINK"} == {("a/user.so", "DYNAMIC_LINK", "a/libcore.so")}


def test_several_inputs_are_several_roots(form):
    bom = Bom(sbom(form, full_wheel(), write("k.fatbin", fatbin("75")), write("other/k.fatbin", fatbin("80"))))
    assert len(bom.all_named("k.fatbin")) == 4
    assert "cuda:runs:none" in bom.facts(bom.document if bom.is_spdx else bom.document["metadata"])
    assert bom.facts(bom["demo"])["cuda:sass"] == ["sm_80 sm_90a"]


def test_equal_content_gives_equal_bytes_wherever_it_lies(form):
    path = full_image()
    write("elsewhere/keep", "")
    copy = shutil.copy(path, "elsewhere")
    assert len({cuvet("scan", *words, "--format", form, env=EPOCH).out
                for words in ([path], [copy], [path, "--jobs", "1"], [path.resolve()])}) == 1


def test_the_serial_follows_the_content_and_the_time_follows_the_epoch(form):
    first = sbom(form, full_wheel())
    assert "2023-11-14T22:13:20Z" == (first["creationInfo"]["created"] if form == "spdx" else
                                      first["metadata"]["timestamp"])
    assert serial(first).version == 5
    assert serial(sbom(form, full_wheel(), env={"SOURCE_DATE_EPOCH": "1"})) == serial(first)
    assert serial(sbom(form, full_wheel(metadata=METADATA + "Summary: changed\n"))) != serial(first)


@pytest.mark.parametrize("metadata, words, in_spdx, in_cyclonedx", [
    ("Author: Acme (GPU team)\n", ["--supplier", "Other"], "Organization: Acme [GPU team]",
     {"name": "Acme (GPU team)"}),
    ("", ["--supplier", "Acme <gpu@example.org>"], "Organization: Acme (gpu@example.org)",
     {"name": "Acme", "contact": [{"email": "gpu@example.org"}]}),
    ("", [], "NOASSERTION", None),
])
def test_a_supplier_comes_from_metadata_or_the_option_and_is_never_invented(metadata, words, in_spdx, in_cyclonedx):
    path = wheel({}, metadata=metadata)
    assert Bom(sbom("spdx", path, *words))["demo"]["supplier"] == in_spdx
    assert Bom(sbom("cyclonedx", path, *words))["demo"].get("supplier") == in_cyclonedx


@pytest.mark.parametrize("text, expression", [
    ("MIT", "MIT"), ("apache-2.0", "Apache-2.0"), ("Apache License, Version 2.0", "Apache-2.0"),
    ("(mit or BSD-3-Clause) AND Apache-2.0 WITH LLVM-exception",
     "(MIT OR BSD-3-Clause) AND Apache-2.0 WITH LLVM-exception"),
    ("BSD", None), ("NVIDIA Proprietary Software", None), ("MIT AND", None), ("(MIT", None), ("MIT)", None),
    ("MIT WITH MIT", None), ("LLVM-exception", None), ("LicenseRef-NVIDIA-Proprietary", None),
])
def test_a_licence_is_an_expression_only_where_it_is_one(text, expression):
    path = wheel({}, metadata=f"License: {text}\n")
    spdx, licences = sbom("spdx", path), Bom(sbom("cyclonedx", path))["demo"]["licenses"]
    declared = Bom(spdx)["demo"]["licenseDeclared"]
    if expression:
        assert declared == expression
        concluded = {"expression" if " " in expression else "id": expression, "acknowledgement": "concluded"}
        assert licences == [concluded if " " in expression else {"license": concluded}]
    else:
        [extracted] = spdx["hasExtractedLicensingInfos"]
        assert re.fullmatch(r"LicenseRef-[A-Za-z0-9.-]+", declared)
        assert (extracted["licenseId"], extracted["extractedText"]) == (declared, text)
        assert [each["license"]["name"] for each in licences] == list(dict.fromkeys([text, declared]))


def test_odd_names_give_plain_distinct_ids(form):
    bom = Bom(sbom(form, write("odd.tar", odd_tar())))
    assert len(bom.records) == len(ODD_NAMES) + 1
    assert all(re.fullmatch(r"[A-Za-z0-9.-]+", key) and bom.name(each).isprintable()
               for key, each in bom.records.items())


def test_what_could_not_be_read_is_in_the_sbom(form):
    bom = Bom(sbom(form, wheel({"demo/_C.so": extension(units=["80"])[:5000]}), code=3))
    assert "demo/_C.so" in bom.facts(bom["demo"])["unread"][0]


def test_a_report_without_hashes_keeps_its_files_and_facts(form):
    cuvet("scan", full_wheel(), "--format", "json", "-o", "report.json")
    bom = Bom(sbom(form, "report.json"))
    assert bom.hashes(bom["demo/_C.so"]) == {} and bom.facts(bom["demo/_C.so"])["cuda:ptx"] == ["compute_90"]
    assert not bom.document.get("files"), "an SPDX file must have a SHA-1"
