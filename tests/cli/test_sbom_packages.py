"""What an SBOM says of packages: source packages, licences, dependencies, and the SBOMs that wheels carry."""
import json

import pytest

from tests.support.build import tree, wheel, wheel_files, write
from tests.support.layouts import Store
from tests.support.packages import CONDA_INDEX
from tests.support.reports import EPOCH, Bom, debian_root_with, sbom, their_spdx
from tests.support.run import cuvet

GOMP = {"type": "library", "name": "libgomp", "version": "8.5.0-28", "purl": "pkg:rpm/almalinux/libgomp@8.5.0-28",
        "licenses": [{"license": {"id": "GPL-3.0-or-later"}}]}


@pytest.fixture(params=["spdx", "cyclonedx"])
def form(request):
    return request.param


def test_a_debian_purl_names_its_source_package(form):
    bom = Bom(sbom(form, debian_root_with(libc6="Source: glibc", bsdutils="Source: util-linux (2.38.1-5)", bash="")))
    assert [bom.identifiers(bom[name])[0].partition("distro=debian-12")[2] for name in ("libc6", "bsdutils", "bash")] \
        == ["&upstream=glibc", "&upstream=util-linux%402.38.1-5", ""]


def test_debian_s_licence_names_are_spdx_expressions():
    expected = {
        "GPL-3+": "GPL-3.0-or-later", "Expat": "MIT", "LGPL-2.1": "LGPL-2.1-only",
        "GPL-1+ or Artistic": "GPL-1.0-or-later OR Artistic-1.0-Perl",
        "BSD-3-clause or GPL-2, and Expat": "(BSD-3-Clause OR GPL-2.0-only) AND MIT",
        "GPL-2+ and public-domain": "GPL-2.0-or-later AND <public-domain>",
        "GPL-3+ with Autoconf exception": "<GPL-3+ with Autoconf exception>", "GPL-2 or": "<GPL-2 or>",
    }
    root = debian_root_with(**{f"p{number}": "" for number in range(len(expected))})
    for number, text in enumerate(expected):
        write(root / f"usr/share/doc/p{number}/copyright", f"Format: 1.0\n\nFiles: *\nLicense: {text}\n")
    document = sbom("spdx", root)
    found = [Bom(document)[f"p{number}"]["licenseDeclared"] for number in range(len(expected))]
    for each in document["hasExtractedLicensingInfos"]:
        found = [text.replace(each["licenseId"], f"<{each['extractedText']}>") for text in found]
    assert found == list(expected.values())


def test_debian_packages_depend_on_what_is_installed_of_their_requirements(form):
    root = debian_root_with(tool="Depends: libc6:any (>= 2.34), gawk | awk", mawk="Provides: awk (= 1)", libc6="",
                            broken="Pre-Depends: libc6, absent")
    document = sbom(form, root)
    assert Bom(document).requirements() == {("tool", "libc6"), ("tool", "mawk"), ("broken", "libc6")}
    if form == "cyclonedx":
        assert Bom(document).completeness() == {"root": "unknown", "debian": "unknown", "tool": "complete",
                                                "mawk": "complete", "libc6": "complete", "broken": "incomplete"}


def test_python_packages_depend_only_on_those_of_their_own_environment(form):
    requires = ["My.Lib>=1", "elsewhere", "docs; extra == 'docs'", "docs; sys_platform == 'win32'"]
    for files in (wheel_files({}, "app", requires=requires), wheel_files({}, "my_lib"), wheel_files({}, "docs")):
        tree("top/one", files)
    tree("top/two", wheel_files({}, "elsewhere"))
    assert Bom(sbom(form, "top")).requirements() == {("app", "my_lib")}


def test_a_conda_package_has_its_hash_and_its_address_without_secrets(form):
    url = "https://me:secret@conda.example.org/t/secret/main/linux-64/libdemo-1.2-h1_0.conda"
    records = {"libdemo-1.2-h1_0": {**CONDA_INDEX, "url": url, "sha256": "ab" * 32},
               "cuda-version-12.9-0": {"name": "cuda-version", "version": "12.9"}}
    document = sbom(form, tree("env", {f"conda-meta/{name}.json": json.dumps(each) for name, each in records.items()}))
    bom, text = Bom(document), json.dumps(document)
    assert bom.hashes(bom["libdemo"]) == {"SHA256": "ab" * 32} and bom.requirements() == {("libdemo", "cuda-version")}
    assert '"https://conda.example.org/main/linux-64/libdemo-1.2-h1_0.conda"' in text and "secret" not in text


def test_an_image_s_labels_are_facts_and_not_its_supplier(form):
    store = Store()
    manifest = store.image([{"a": ""}], config={"Labels": {"maintainer": "Base <base@example.org>"}})
    bom = Bom(sbom(form, tree("layout", store.files(manifest))))
    [record] = [each for each in bom.records.values() if "image:id" in bom.facts(each)]
    assert bom.facts(record)["image:label"] == ["maintainer=Base <base@example.org>"]
    assert record.get("supplier", "NOASSERTION") == "NOASSERTION"


def carrying(**documents):
    return {f"demo-1.0.dist-info/sboms/{name}.json": text for name, text in documents.items()}


@pytest.mark.parametrize("is_installed", [False, True])
def test_what_a_wheel_s_own_sboms_list_is_kept(form, is_installed):
    itself = {"type": "library", "name": "demo", "purl": "pkg:pypi/demo@1.0?file_name=demo.whl"}
    files = carrying(auditwheel=json.dumps({"bomFormat": "CycloneDX", "components": [
        {**itself, "components": [GOMP]}, {"name": "cc", "scope": "excluded"}]}),
        other=json.dumps(their_spdx([("c", "left-pad", "pkg:npm/left-pad@1.3.0", "")])))
    path = tree("site", wheel_files(files)) if is_installed else wheel(files)
    bom = Bom(sbom(form, path))
    assert bom.links() >= {("demo", "CONTAINS", "libgomp"), ("demo", "CONTAINS", "left-pad")}
    assert (bom.version(bom["libgomp"]), bom.identifiers(bom["libgomp"])) == ("8.5.0-28", [GOMP["purl"]])
    assert bom.facts(bom["libgomp"])["listed_in"] == ["auditwheel.json"]
    assert len(bom.all_named("demo")) == 1 and not bom.all_named("cc")


def test_a_carried_sbom_that_cannot_be_read_is_named():
    bom = Bom(sbom("cyclonedx", wheel(carrying(cut='{"bomFormat"'))))
    assert bom.facts(bom["demo"])["unread_sbom"][0].startswith("cut.json: line 1")
    assert bom.completeness()["demo"] == "incomplete"


def test_a_saved_report_gives_the_same_sbom(form):
    root = debian_root_with(tool="Depends: awk", mawk="Provides: awk")
    tree(root / "site", wheel_files(carrying(a=json.dumps({"bomFormat": "CycloneDX", "components": [GOMP]})),
                                    metadata="Author: A\nAuthor-email: a@example.org\n"))
    first = cuvet("scan", root, "--format", form, "--report", "json=saved.json", env=EPOCH).out
    assert cuvet("scan", "saved.json", "--format", form, env=EPOCH).out == first
    assert "libgomp" in first and "a@example.org" in first
