from django.urls import include, path

from voxtrail.staff.views import (
    administration,
    audit,
    devices,
    entrance,
    members,
    participants,
    records,
    settings,
    studies,
    tokens,
    visits,
    work,
    worklist,
)

app_name = "staff"

of_a_study = [
    path("", studies.overview, name="study"),
    path("worklist/", worklist.worklist, name="worklist"),
    path("participants/", participants.participant_list, name="participants"),
    path("participants/new/", participants.enrol, name="enrol"),
    path("settings/", settings.summary, name="settings"),
    path("settings/edit/", settings.edit, name="edit-settings"),
    path("settings/battery/", settings.battery, name="battery"),
    path("settings/battery.toml", settings.download_battery, name="download-battery"),
    path("settings/cohorts/new/", settings.add_cohort, name="add-cohort"),
    path("settings/variables/new/", settings.add_variable, name="add-variable"),
    path("staff/", members.member_list, name="members"),
    path("staff/invite/", members.invite, name="invite"),
    path("staff/<int:pk>/", members.roles, name="roles"),
    path("tokens/new/", tokens.new_token, name="new-token"),
    path("audit/", audit.events, name="audit"),
    path("audit.csv", audit.download, name="download-audit"),
]

of_a_participant = [
    path("", participants.participant, name="participant"),
    path("edit/", participants.edit, name="edit-participant"),
    path("consent/", records.consent, name="consent"),
    path("labels/new/", records.add_label, name="add-label"),
    path("notes/new/", records.add_note, name="add-note"),
    path("exit/", records.record_exit, name="exit"),
    path("reinstate/", records.reinstate, name="reinstate"),
    path("sheet/", devices.sheet, name="sheet"),
    path("unlink/", devices.unlink, name="unlink"),
]

of_the_installation = [
    path("", administration.summary, name="administration"),
    path("activity/", administration.activity, name="activity"),
    path("new-study/", studies.new_study, name="new-study"),
    path("studies/<slug:code>/manager/", administration.appoint_manager, name="appoint-manager"),
    path("accounts/<int:pk>/", administration.account, name="account"),
    path("accounts/<int:pk>/factor/", administration.reset_second_factor, name="reset-factor"),
    path("accounts/<int:pk>/password/", administration.password_link, name="password-link"),
    path("test-mail/", administration.test_mail, name="test-mail"),
    path("work/", work.work, name="work"),
    path("work/retry/", work.retry_jobs, name="retry-jobs"),
]

urlpatterns = [
    path("", studies.home, name="home"),
    path("setup/<str:key>/", entrance.setup, name="setup"),
    path("join/<str:secret>/", entrance.invitation, name="invitation"),
    path("administration/", include(of_the_installation)),
    path("studies/", studies.study_list, name="studies"),
    path("studies/<slug:code>/", include(of_a_study)),
    path("participants/<int:pk>/", include(of_a_participant)),
    path("cohorts/<int:pk>/", settings.rename_cohort, name="rename-cohort"),
    path("cohorts/<int:pk>/remove/", settings.remove_cohort, name="remove-cohort"),
    path("variables/<int:pk>/", settings.edit_variable, name="edit-variable"),
    path("variables/<int:pk>/remove/", settings.remove_variable, name="remove-variable"),
    path("invitations/<int:pk>/resend/", members.resend_invitation, name="resend-invitation"),
    path("invitations/<int:pk>/revoke/", members.revoke_invitation, name="revoke-invitation"),
    path("tokens/", tokens.token_list, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke_token, name="revoke-token"),
    path("labels/<int:pk>/", records.correct_label, name="correct-label"),
    path("labels/<int:pk>/remove/", records.remove_label, name="remove-label"),
    path("notes/<int:pk>/remove/", records.remove_note, name="remove-note"),
    path("visits/<int:pk>/reschedule/", visits.reschedule, name="reschedule"),
    path("visits/<int:pk>/redo/", visits.redo, name="redo"),
    path("visits/<int:pk>/remind/", visits.remind, name="remind"),
    path("sessions/<int:pk>/void/", visits.void, name="void"),
    path("sessions/<int:pk>/restore/", visits.restore, name="restore"),
    path("sessions/<int:pk>/reassign/", visits.reassign, name="reassign"),
]
