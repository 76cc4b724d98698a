def update_participant(participant_id: int) -> None:
    pass
