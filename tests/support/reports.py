"""Artifacts that fill every part of a report, and readers for what the writers make of them."""
import functools
import json

import jsonschema

from tests.support.build import (Hardlink, Symlink, calling, defining, extension, fake, fatbin, image, library, tar,
                                 tree, wheel, wheel_files, zip_bytes)
from tests.support.loading import nif
from tests.support.nvidia import cudart
from tests.support.run import FIXTURES, ROOT, cuvet

EPOCH = {"SOURCE_DATE_EPOCH": "1700000000"}
SITE = "usr/lib/python3/site-packages/"
METADATA = "Author: Acme\nAuthor-email: gpu@example.org\nLicense: MIT\nHome-page: https://example.org/demo\n"
STORED_REPORT = FIXTURES / "reports" / "version-1.json"

# Their order as bytes is not the order of their spellings, and one is the spelling of another.
ODD_NAMES = ["a\udcff.so", "a\\xff.so", "a\\x5cxff.so", "a\x1b[31m.so", "a\n.so", "aA.so", "az.so", "a\u202e.so",
             "a\u00e9\U0001f600.so", 'a".so']


def cudnn(**options):
    return fake("libcudnn_graph.so.9", "cudnnBackendPopulateCudaGraph", **options)


def cudnn_user(units=("80 90a p90",), **options):
    return extension(calling("cudnnBackendPopulateCudaGraph", "ncclMemFree"), units=units,
                     links=[cudnn(**options)], **options)


def full_wheel(**options):
    """A wheel with a supplier and a licence, whose extension needs a library beside it and cuDNN."""
    core = library(defining("core"), soname="libcore.so.1")
    user = extension(calling("core", "cudnnBackendPopulateCudaGraph"), units=["80 90a p90"], links=[core, cudnn()])
    files = {"demo/__init__.py": "", "demo/_C.so": user, "demo/libcore.so.1": core}
    return wheel(files, **{"tag": "py3-none-linux_x86_64", "metadata": METADATA, **options})


def dpkg_status(name, version):
    return (f"Package: {name}\nStatus: install ok installed\nVersion: {version}\nArchitecture: amd64\n"
            "Maintainer: Debian <packages@example.org>\n\n")


def debian_root_with(**packages):
    """A root in which these are installed, each with some more lines for dpkg's status file."""
    status = "".join(f"Package: {name}\nVersion: 1.0\n{fields}\n\n" for name, fields in packages.items())
    return tree("root", {"etc/os-release": "ID=debian\nVERSION_ID=12\n", "var/lib/dpkg/status": status})


def full_image():
    """An image with a system, packages of three kinds, links, a nested wheel, a NIF and a deleted library."""
    weak = "void maybe(void) __attribute__((weak)); void call_maybe(void) { maybe(); }\n"
    base = {
        "etc/os-release": 'ID=debian\nVERSION_ID=12\nPRETTY_NAME="Debian 12"\n',
        "etc/debian_version": "12.0\n",
        "etc/ld.so.conf": "/opt/lib\n",
        "var/lib/dpkg/status": dpkg_status("libplain1", "1:1.0+b1"),
        "var/lib/dpkg/info/libplain1.list": "/usr/lib/libplain.so.1.0\n",
        "usr/lib/libplain.so.1.0": library(defining("plain"), soname="libplain.so.1"),
        "usr/lib/libplain.so.1": Symlink("libplain.so.1.0"),
        "usr/lib/libscript.so": "INPUT(libplain.so.1)",
        "usr/lib/libgone.so": library(units=["70"]),
        "opt/lib/libcudnn_graph.so.9": cudnn(),
        "opt/lib/libalias.so": Hardlink("opt/lib/libcudnn_graph.so.9"),
    }
    user = extension(weak + calling("plain", "cudnnBackendPopulateCudaGraph"), units=["80 90a p90"],
                     links=[cudnn(), base["usr/lib/libplain.so.1.0"]], flags=["-Wl,-rpath,/opt/lib"])
    installed = wheel_files({"demo/_C.so": user}, metadata=METADATA, requires=["numpy>=2"])
    top = {
        **{SITE + name: data for name, data in installed.items()},
        "usr/lib/.wh.libgone.so": "",
        "srv/extra-2.0-py3-none-any.whl": zip_bytes(wheel_files({"k.fatbin": fatbin("80")}, "extra", "2.0",
                                                                metadata=METADATA)),
        "app/lib/beam-0.3.0/ebin/beam.app": '{application, beam, [{vsn, "0.3.0"}]}.',
        "app/lib/beam-0.3.0/priv/libbeam.so": nif(module="Elixir.Demo"),
        "opt/renamed.so": cudart("12.8"),
    }
    return image([base, top], env=["LD_LIBRARY_PATH=/opt/lib"], reference="example.org/acme/demo:1.0")


def odd_tar():
    return tar({name: fatbin("80") + bytes(index) for index, name in enumerate(ODD_NAMES)})


def _closed(schema, inherited):
    """The schema without room for keys that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(value, inherited) for key, value in schema.items()}
    if "required" in schema and schema is not inherited:
        shared = dict.fromkeys(inherited["properties"], True) if "$ref" in schema else {}
        closed.update(properties={**shared, **closed["properties"]}, additionalProperties=False)
    return closed


@functools.lru_cache(maxsize=None)
def scan_validator():
    schema = json.loads((ROOT / "docs" / "schema" / "scan.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(_closed(schema, schema["$defs"]["binary"]))


def sbom(form, *words, **options):
    return cuvet("scan", *words, "--format", form, **{"env": EPOCH, **options}).json


class Bom:
    """An SBOM of either format as records by id, with their names, facts and links."""

    def __init__(self, document):
        self.document = document
        self.is_spdx = "spdxVersion" in document
        if self.is_spdx:
            records = document["packages"] + document.get("files", [])
        else:
            subject = document["metadata"].get("component")
            records = ([subject] if subject else []) + document["components"]
        self.records = {each.get("SPDXID") or each["bom-ref"]: each for each in records}
        assert len(self.records) == len(records), "an id repeats"

    @staticmethod
    def name(record):
        return record.get("name") or record["fileName"]

    def all_named(self, name):
        return [each for each in self.records.values() if self.name(each).lstrip("/") == name]

    def __getitem__(self, name):
        [record] = self.all_named(name)
        return record

    def facts(self, record):
        """Each key, without "cuvet:", with all its values."""
        pairs = ([each["comment"].partition("=")[::2] for each in record.get("annotations", [])] if self.is_spdx else
                 [(each["name"], each["value"]) for each in record.get("properties", [])])
        facts = {}
        for key, value in pairs:
            if key.startswith("cuvet:"):
                facts.setdefault(key[len("cuvet:"):], []).append(value)
        return facts

    def version(self, record):
        return record.get("versionInfo" if self.is_spdx else "version")

    def identifiers(self, record):
        """Its purl and CPE."""
        return ([each["referenceLocator"] for each in record.get("externalRefs", [])] if self.is_spdx else
                [record[key] for key in ("purl", "cpe") if key in record])

    def hashes(self, record):
        return ({each["algorithm"]: each["checksumValue"] for each in record.get("checksums", [])} if self.is_spdx else
                {each["alg"].replace("-", ""): each["content"] for each in record.get("hashes", [])})

    def _links(self):
        if self.is_spdx:
            for each in self.document["relationships"]:
                kind = "CONTAINS" if each.get("comment") == "cuvet:contains" else each["relationshipType"]
                if kind not in ("DESCRIBES", "DEPENDS_ON"):
                    yield each["spdxElementId"], kind, each["relatedSpdxElement"]
            return
        edges = {(each["ref"], to) for each in self.document["dependencies"] for to in each.get("dependsOn", [])}
        assert {end for edge in edges for end in edge} <= set(self.records)
        for this, record in self.records.items():
            facts = self.facts(record)
            links = ([(other, "CONTAINS", this) for other in facts.get("contained_in", [])]
                     + [(this, "STATIC_LINK", other) for other in facts.get("links_statically", [])]
                     + [(this, "DYNAMIC_LINK", other) for other in facts.get("links_dynamically", [])])
            assert {link[::2] for link in links} <= edges
            yield from links

    def requirements(self):
        """Pairs of the names of a package and of one that it requires."""
        if self.is_spdx:
            pairs = {(each["spdxElementId"], each["relatedSpdxElement"]) for each in self.document["relationships"]
                     if each["relationshipType"] == "DEPENDS_ON"}
        else:
            pairs = {(each["ref"], to) for each in self.document["dependencies"] for to in each["dependsOn"]}
            pairs -= {link[::2] for link in self._links()}
        return {(self.name(self.records[one]), self.name(self.records[other])) for one, other in pairs}

    def completeness(self):
        """Of CycloneDX: by name, whether its dependencies are all there."""
        return {self.name(self.records[key]): each["aggregate"] for each in self.document["compositions"]
                for key in each["dependencies"]}

    def links(self):
        """Triples of a name, CONTAINS, STATIC_LINK or DYNAMIC_LINK, and a name. Fails on an id that leads nowhere."""
        return {(self.name(self.records[one]).lstrip("/"), kind, self.name(self.records[other]).lstrip("/"))
                for one, kind, other in self._links()}


# For documents shaped as syft's and trivy's: an id, a name, a purl and where it was found.
PACKAGES = [("a", "Demo", "pkg:pypi/Demo@1.0", ""),
            ("b", "libplain1", "pkg:deb/debian/libplain1@1.0%2bb1?arch=amd64&epoch=1", ""),
            ("c", "left-pad", "pkg:npm/left-pad@1.3.0", "")]


def their_spdx(packages=PACKAGES, files=()):
    def package(key, name, **more):
        return {"SPDXID": f"SPDXRef-{key}", "name": name, "filesAnalyzed": False, **more}

    return {
        "spdxVersion": "SPDX-2.3", "SPDXID": "SPDXRef-DOCUMENT", "documentNamespace": "https://example.org/1",
        "creationInfo": {"creators": ["Tool: other-1"], "created": "2020-01-01T00:00:00Z"},
        "comment": "two\nlines \u00e9 \\u0000",
        "packages": [package("root", "theirs"), package("os", "debian", primaryPackagePurpose="OPERATING-SYSTEM")] + [
            package(key, name, sourceInfo=place, externalRefs=[{"referenceType": "purl", "referenceLocator": purl}])
            for key, name, purl, place in packages],
        "files": [{"SPDXID": "SPDXRef-file", "fileName": name,
                   "checksums": [{"algorithm": "SHA1", "checksumValue": sha1}]} for name, sha1 in files],
        "relationships": [{"spdxElementId": "SPDXRef-DOCUMENT", "relationshipType": "DESCRIBES",
                           "relatedSpdxElement": "SPDXRef-root"}]}


def their_cyclonedx(packages=PACKAGES, files=()):
    return {
        "bomFormat": "CycloneDX", "specVersion": "1.6", "version": 1,
        "metadata": {"tools": {"components": [{"type": "application", "name": "other"}]},
                     "component": {"bom-ref": "root", "type": "container", "name": "theirs"}},
        "components": [{"bom-ref": "os", "type": "operating-system", "name": "debian"}] + [
            {"bom-ref": key, "type": "library", "name": name, "purl": purl,
             "properties": [{"name": "other:path", "value": place}]} for key, name, purl, place in packages] + [
            {"bom-ref": "file", "type": "file", "name": "/" + name, "hashes": [{"alg": "SHA-1", "content": sha1}]}
            for name, sha1 in files],
        "dependencies": [{"ref": "root", "dependsOn": ["os"]}],
        "vulnerabilities": [{"id": "X-1", "ratings": [{"score": 9.8}, {"score": 0.1}]}]}


def assert_keeps(old, new, place="document"):
    """Everything in old is in new, at the same place; new may have more keys, and more at the end of a list."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{place}.{key} is gone"
            assert_keeps(value, new[key], f"{place}.{key}")
    elif isinstance(old, list):
        assert len(new) >= len(old), f"{place} is shorter"
        for index, value in enumerate(old):
            assert_keeps(value, new[index], f"{place}[{index}]")
    else:
        assert old == new, place


def assert_merge_keeps(old, new):
    """As assert_keeps, but for what marks a changed document in each format."""
    old = dict(old)
    if "spdxVersion" in old:
        namespace = old.pop("documentNamespace")
        assert new["documentNamespace"] != namespace and namespace in Bom(new).facts(new)["merged_from"]
    else:
        assert new["version"] == old.pop("version") + 1
    assert_keeps(old, new)
