#!/bin/sh
# Install the committed project outside the checkout, from a wheel and from a git URL, and use it
# beside a user's own methods.py and conf/. It reuses the packages of `make test`'s .venv.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
python="$root/.venv/bin/python"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

git clone --quiet "$root" source
"$python" -m build --outdir dist source >build.log 2>&1 || { cat build.log; exit 1; }

# A subpackage that pyproject.toml does not list would silently drop out of the wheel.
(cd source && git ls-files '*.py' '*.yaml' '*.jinja' '*.css' '*.R' py.typed) |
    grep -Ev '^(tests|benchmarks|scripts|docs)/' | sort >expected
"$python" -m zipfile --extract dist/*.whl unpacked
(cd unpacked/crossstudy && find . -type f | cut -c3- | sort) | diff expected -

try() {
    "$python" -m venv --without-pip "$work/$1"
    "$python" -m pip --python "$work/$1/bin/python" install --quiet --no-deps "$2"
    # A plain path adds the dependencies, but not the checkout's editable install.
    "$python" -c 'import site; print(site.getsitepackages()[0])' \
        >"$(echo "$work/$1"/lib/python*/site-packages)/dependencies.pth"
    mkdir -p "$work/$1-user/conf/method"
    cd "$work/$1-user"
    echo 'from sklearn.naive_bayes import GaussianNB as Mine' >methods.py
    echo 'mine: {strategy: mega, estimator: {_target_: methods.Mine}}' >conf/method/mine.yaml
    "$work/$1/bin/python" -c 'import crossstudy; print(crossstudy.__file__)' | grep "$work/$1/"
    "$work/$1/bin/crossstudy" run "method=$3" replicates=1 n_jobs=1 out=mine
    grep -q ',mine,' mine/results.csv
}

export NUMBA_CACHE_DIR="$work/kernels"
try wheel "$(echo "$work"/dist/*.whl)" '[mine,meta_ktsp,recommended]' &
wheel=$!
try git "git+file://$work/source" mine
wait $wheel
echo "Both installs work."
