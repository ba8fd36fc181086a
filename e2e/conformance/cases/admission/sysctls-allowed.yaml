about: A kubelet can allow unsafe sysctls by prefix.
node: {allowedUnsafeSysctls: ["kernel.msg*"]}
steps:
- pod: {name: allowed, securityContext: {sysctls: [{name: kernel.msgmax, value: "65536"}]}}
- pod: {name: other, securityContext: {sysctls: [{name: kernel.sem, value: "250 32000 32 128"}]}}
- observe: {pod/allowed: Ready, pod/other: Failed}
