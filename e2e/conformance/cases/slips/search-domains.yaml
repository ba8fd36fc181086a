about: The cluster's search domains count toward the 32 that a pod may have.
steps:
- pod:
    name: a
    restartPolicy: Never
    dnsConfig: {searches: [d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, d10, d11, d12, d13, d14, d15, d16, d17, d18, d19, d20, d21, d22, d23, d24, d25, d26, d27, d28, d29]}
- observe: {pod/a: Ready}
