about: Safe sysctls pass and others are forbidden, whether written with dots or slashes.
steps:
- pod: {name: safe, securityContext: {sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]}}
- pod: {name: unsafe, securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}}
- pod: {name: slashes, securityContext: {sysctls: [{name: kernel/msgmax, value: "65536"}]}}
- observe: {pod/safe: Ready, pod/unsafe: Failed, pod/slashes: Failed}
