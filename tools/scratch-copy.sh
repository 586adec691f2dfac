# Sourced from the top folder: copies the sources, without build products, to $scratch/msgm, which
# is removed on exit.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/msgm"
tar -c --exclude=.git --exclude='*.o' --exclude='*.so' --exclude='*.Rcheck' --exclude='*.tar.gz' . |
  tar -x --no-same-owner -C "$scratch/msgm"
