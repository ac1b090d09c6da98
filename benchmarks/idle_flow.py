"""A flow that takes no turn: what hmz costs by itself."""

from hmz.flows import AgentCollection, EnvCollection, FlowParams, flow


@flow(agents=AgentCollection, envs=EnvCollection, params=FlowParams)
async def idle(task, *, agents, envs, params, ctx):
    pass
