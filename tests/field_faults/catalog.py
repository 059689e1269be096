"""Every fault, by name."""

from tests.field_faults import chat, messages, responses
from tests.field_faults.fault import Fault

FAULTS = {
    member.name: member
    for module in (responses, chat, messages)
    for member in vars(module).values()
    if isinstance(member, Fault)
}
