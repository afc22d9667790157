"""The versions of what computed the numbers."""

import platform
import sys
from importlib.metadata import version

from clinroc_jupyter._study.study import Study


def versions(study: Study) -> dict[str, str]:
    """This package first, then Python and the libraries that this study used."""
    sample = study.sample
    models = [model for name in study.names if (model := sample.scores[name].model)]
    libraries = ["NumPy", "SciPy", "pandas"]
    if models or sample.split:
        libraries.append("scikit-learn")
    by_package = {
        "clinroc_jupyter": version("clinroc_jupyter"),
        "Python": platform.python_version(),
    }
    by_package |= {library: version(library) for library in libraries}
    for model in models:
        for step in (model.estimator, *(s for _, s in getattr(model.estimator, "steps", ()))):
            package = type(step).__module__.partition(".")[0]
            release = getattr(sys.modules.get(package), "__version__", None)
            if release and package not in ("sklearn", "__main__"):
                by_package[package] = str(release)
    return by_package
