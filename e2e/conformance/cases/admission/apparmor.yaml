about: A host without AppArmor rejects a pod that asks for a profile.
steps:
- pod: {name: confined, securityContext: {appArmorProfile: {type: Localhost, localhostProfile: strict}}}
- pod: {name: unconfined, securityContext: {appArmorProfile: {type: Unconfined}}}
- observe: {pod/confined: Failed, pod/unconfined: Ready}
