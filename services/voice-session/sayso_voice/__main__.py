from contextlib import AbstractAsyncContextManager

from sayso_core import rpc, service
from sayso_core.grants import Grant, Verifier
from sayso_proto import voice_pb2
from sayso_proto.common_pb2 import Empty


class Voice:
    async def GetVoiceStatus(self, grant: Grant, _: Empty) -> voice_pb2.VoiceStatus:
        return voice_pb2.VoiceStatus(enabled=False, detail="Voice is off. This version has no spoken sessions.")


def voice_service(deployment: service.Deployment) -> AbstractAsyncContextManager[None]:
    return rpc.serve(deployment.grpc_address, Verifier(deployment.grant_public_key), [Voice()])


if __name__ == "__main__":
    service.run("voice-session", service.Deployment, voice_service)
