"""A packet in the layout that users hold."""

from .packet import Grant, Packet


def _grant(grant: Grant) -> str:
    end = f"to {grant.end}" if grant.end else "open-ended"
    return f"  {grant.id}   desk {grant.desk}   {grant.stream:<10} from {grant.start} {end}"


def render(id: str, account: str, packet: Packet) -> str:
    head = {
        "Subject": packet.subject,
        "Account": account,
        "Asked": packet.asked,
        "As of": packet.as_of,
        "Asked by": f"desk {packet.desk}",
        "Record taken": packet.taken,
    }
    lines = [f"AS-OF QUESTION PACKET  {id}", "=" * 78, "", "QUESTION"]
    lines += [f"  {label:<18} {value}" for label, value in head.items()]
    lines += ["", "READING GRANTS ON FILE", *map(_grant, packet.grants)]
    lines += ["", "EVENT RECORD, APPEND-ONLY", "  id         recorded     effective    stream"]
    for entry in packet.entries:
        lines.append(f"  {entry.id}    {entry.recorded}   {entry.effective}   {entry.stream}")
        lines.append(f"      {entry.text}")
    return "\n".join(lines) + "\n"
