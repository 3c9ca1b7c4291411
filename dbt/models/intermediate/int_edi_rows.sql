with run as (
    select * from {{ ref('stg_run') }}
),

received as (
    select
        edi.row_id,
        edi.read_at,
        edi.container_number,
        edi.bill_of_lading,
        edi.event,
        edi.code,
        edi.occurred_at,
        edi.sent_at,
        edi.document_id,
        edi.replaces_id,
        edi.message_function,
        hash(
            edi.location, edi.category, edi.is_empty, edi.owner_text, edi.cargo_text, edi.hs_code,
            edi.run_id
        ) as facts,
        -- A retraction need not say who sent the event.
        if(edi.message_type = 'DCSA', 'DCSA', concat(edi.sender, ' ', edi.message_type)) as author,
        coalesce(edi.container_number, edi.bill_of_lading) as subject,
        hash(author, subject, edi.event, edi.occurred_at) as report,
        coalesce(edi.occurred_at, edi.sent_at, edi.received_at) as moment,
        coalesce(edi.message_function in ('replace', 'cancel'), false) as is_correction,
        -- What has arrived is known, whatever its sender's clock says, except in a replay.
        coalesce(not run.is_replay or edi.sent_at <= run.as_of, true) as is_sent
    from {{ ref('stg_edi') }} as edi
    cross join run
),

-- Few reports are repeated, and only those need sorting.
echoes as (
    select report from received
    group by report
    having count(*) > 1
),

repeated as (
    select received.* from received
    semi join echoes on received.report = echoes.report
),

-- A message that is sent again must not bring back what has been corrected since.
first_copies as (
    select * from repeated
    qualify row_number() over (
        partition by
            author, container_number, bill_of_lading, event, occurred_at, document_id, replaces_id,
            case when is_correction then message_function end,
            case when is_correction or document_id is null then sent_at end,
            facts
        order by sent_at, row_id
    ) = 1
),

spare_copies as (
    select row_id from repeated
    except
    select row_id from first_copies
    qualify
        message_function is distinct from 'duplicate'
        or row_id = first(row_id) over (
            partition by author, subject, event, occurred_at
            order by message_function is not distinct from 'duplicate', row_id
        )
),

reports as not materialized (
    select received.* from received
    anti join spare_copies on received.row_id = spare_copies.row_id
),

corrections as (
    select * from reports
    where is_correction
),

correctable as not materialized (
    select
        *,
        subject as known_as
    from reports
    where message_function is distinct from 'cancel'
    union all
    select
        *,
        bill_of_lading as known_as
    from reports
    where message_function is distinct from 'cancel' and bill_of_lading <> subject
),

pairs as (
    select
        fix.row_id as fix_id,
        earlier.row_id,
        earlier.moment,
        earlier.is_correction,
        {{ days_apart('fix.moment', 'earlier.moment') }} as gap_days,
        coalesce(nullif(earlier.sent_at, fix.sent_at) < fix.sent_at, earlier.row_id < fix.row_id)
            as is_earlier,
        coalesce(
            fix.replaces_id = earlier.document_id
            and (is_earlier or earlier.replaces_id is distinct from fix.replaces_id),
            false
        ) as is_named,
        coalesce(
            fix.document_id = earlier.document_id
            and (is_earlier or (not earlier.is_correction and earlier.sent_at = fix.sent_at)),
            false
        ) as is_same_document,
        case
            when is_named then 366
            when fix.event <> earlier.event then null
            when fix.event is null and earlier.event is not null and fix.code is not null then null
            when not (is_earlier or is_same_document) then null
            when fix.occurred_at is null or fix.event = 'DUE' then {{ voyage_days() }}
            -- Some senders give every document one number, and some call every report a
            -- replacement. Neither may reach the box's last visit.
            else if(is_same_document, 10, 3)
        end as reach_days
    from corrections as fix
    inner join correctable as earlier
        on fix.author = earlier.author and fix.subject = earlier.known_as
    where fix.row_id <> earlier.row_id
),

-- The report that a correction means, its copies, and the corrections made to it before.
by_subject as (
    select
        fix_id,
        row_id,
        is_named
    from pairs
    where gap_days <= reach_days
    window
        best as (
            partition by fix_id
            order by is_named desc, is_same_document desc, is_earlier desc, gap_days asc
        )
    qualify
        (is_earlier or not first(is_earlier) over best)
        and {{ days_apart('moment', 'first(moment) over best') }} <= if(is_correction, 3, 0)
),

-- A cancellation that names no box withdraws a whole message, as does a new number for its one box.
by_document as (
    select
        fix.row_id as fix_id,
        earlier.row_id
    from corrections as fix
    anti join by_subject on fix.row_id = by_subject.fix_id and by_subject.is_named
    inner join correctable as earlier
        on
            fix.author = earlier.author
            and coalesce(fix.replaces_id, if(fix.subject is null, fix.document_id, null))
            = earlier.document_id
    where
        fix.subject is null
        or (fix.message_function = 'replace' and fix.subject <> earlier.subject)
    window same_fix as (partition by fix.row_id)
    qualify
        (fix.subject is null or count(distinct earlier.subject) over same_fix = 1)
        and (fix.author = 'DCSA' or rank() over (
            same_fix order by earlier.sent_at > fix.sent_at, earlier.sent_at desc
        ) = 1)
),

corrected as (
    select
        hits.*,
        fix.message_function,
        fix.is_sent
    from (
        select * exclude (is_named) from by_subject
        union distinct
        select * from by_document
    ) as hits
    inner join corrections as fix on hits.fix_id = fix.row_id
),

fates as (
    select
        row_id,
        if(bool_or(message_function = 'cancel'), 'cancelled', 'replaced') as status
    from corrected
    where is_sent
    group by row_id
)

select
    reports.row_id,
    reports.read_at,
    reports.container_number,
    reports.bill_of_lading,
    reports.moment,
    coalesce(fates.status, 'standing') as status
from reports
left join fates on reports.row_id = fates.row_id
anti join corrected on reports.row_id = corrected.fix_id and not corrected.is_sent
cross join run
where
    reports.message_function is distinct from 'cancel'
    and if(coalesce(reports.event, 'DUE') = 'DUE', reports.is_sent, reports.moment <= run.as_of)
