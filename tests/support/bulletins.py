"""Made-up bulletins in the shape of NVIDIA's. The real ones reserve all rights, so only conformance reads them."""
import json

from tests.support.build import tree

TOOLKIT = "NVIDIA CUDA Toolkit"


def flaw(cve, place, *fixes, score=5.5, status="fixed"):
    """A fix is a product, its version, and optionally its platform."""
    return {"cve": cve, "place": place, "fixes": fixes, "score": score, "status": status}


def bulletin(*flaws, number="9001", date="2031-01-02"):
    branches, vulnerabilities = [], []
    for each in flaws:
        ids = [f"p{len(branches) + index}" for index in range(len(each["fixes"]))]
        for key, (product, version, *platform) in zip(ids, each["fixes"]):
            leaf = {"category": "product_version", "name": product, "product": {"name": version, "product_id": key}}
            branches.append({"category": "architecture", "name": (platform or ["Windows, Linux"])[0],
                             "branches": [leaf]})
        vulnerabilities.append({
            "cve": each["cve"], "product_status": {each["status"]: ids},
            "notes": [{"category": "summary", "text": f"There is a flaw in {each['place']}.It is made up."}],
            "scores": [{"products": ids, "cvss_v3": {"baseScore": each["score"]}}] if each["score"] else []})
    return json.dumps({
        "document": {"csaf_version": "2.0", "tracking": {"id": number, "current_release_date": f"{date}T00:00:00Z"}},
        "product_tree": {"branches": [{"category": "vendor", "name": "NVIDIA", "branches": branches}]},
        "vulnerabilities": vulnerabilities}, indent=1)


def advisories(*flaws, more=()):
    """The options that name a directory with one bulletin."""
    return "--advisories", tree("bulletins", {"2031/9001/9001.json": bulletin(*flaws), **dict(more)})
