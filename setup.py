"""Map four top-level folders into the one package `humec`.

pyproject.toml cannot discover the subpackages of a mapped folder, so they are found here.
"""

from setuptools import find_packages, setup

FOLDERS = {
    "humec": "compiler",
    "humec.passes": "passes",
    "humec.backends": "backends",
    "humec.plugins": "plugins",
}

setup(
    package_dir=FOLDERS,
    packages=[
        *FOLDERS,
        *(
            f"{package}.{subpackage}"
            for package, folder in FOLDERS.items()
            for subpackage in find_packages(folder)
        ),
    ],
)
