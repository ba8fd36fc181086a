name: kind

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# GitHub's Ubuntu runners come with Docker, kind, kubectl and helm.
jobs:
  fleet:
    name: Join a fleet to kind
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v5
    - name: Build fauxlet
      run: |
        rustup default stable && rustup update stable
        make build
        echo "$PWD/target/release" >>"$GITHUB_PATH"
    - name: Create the cluster
      run: |
        deploy/kind/create.sh fauxlet
        fauxlet prepare --context kind-fauxlet
    - name: Join 300 nodes
      run: |
        fauxlet run --context kind-fauxlet --nodes 300 --gpus 8 &>"$RUNNER_TEMP/fauxlet.log" &
        curl --fail --silent --show-error --retry 300 --retry-delay 1 --retry-all-errors http://127.0.0.1:10280/readyz
    - name: Run pods, and reboot every node
      run: |
        kubectl apply --filename deploy/kind/example.yaml
        kubectl rollout status deployment/example --timeout 5m
        fauxlet fault reboot --pool node --for 5s --wait --timeout 5m
        kubectl rollout status deployment/example --timeout 5m
    - name: Show fauxlet's log
      if: failure()
      run: cat "$RUNNER_TEMP/fauxlet.log"

  chart:
    name: Run shards in kind
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v5
    - name: Create the cluster
      run: deploy/kind/create.sh fauxlet
    - name: Build the image
      run: |
        docker build --file deploy/Dockerfile --tag fauxlet:ci .
        kind load docker-image fauxlet:ci --name fauxlet
    - name: Prepare the cluster
      run: docker run --rm --network host --user "$(id -u)" --volume "$HOME/.kube/config:/kubeconfig:ro" fauxlet:ci prepare --kubeconfig /kubeconfig
    - name: Install the chart
      run: scripts/tool.sh helm install fauxlet deploy/chart --set image.tag=ci --set shards=3 --wait
    - name: Reboot a tenth of the nodes
      run: kubectl exec fauxlet-0 -- fauxlet fault reboot --percent 10 --for 5s --wait --timeout 5m
